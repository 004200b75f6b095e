package search

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/cache"
)

const (
	fileMagic   = "simrun schedule"
	fileVersion = 1
	maxFileSize = 64 << 20
)

// A Schedule is a saved failure. docs/schedules.md describes its file.
type Schedule struct {
	Ranks int
	Steps []ID
	Story []string

	path  string
	lines []int // of the steps
}

func (s *Schedule) text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %d\n", fileMagic, fileVersion)
	for _, line := range s.Story {
		fmt.Fprintf(&text, "# %s\n", strings.ReplaceAll(line, "\n", " "))
	}
	fmt.Fprintf(&text, "ranks %d\n", s.Ranks)
	for _, id := range s.Steps {
		fmt.Fprintln(&text, id)
	}
	return text.String()
}

// Save writes the schedule into simrun's cache, under a name that its contents decide.
func (s *Schedule) Save() (path string, err error) {
	text := s.text()
	name := fmt.Sprintf("%.6x.schedule", sha256.Sum256([]byte(text)))
	if path, err = writeInto(filepath.Join(cache.Folder(), "schedules"), name, text); err == nil {
		return path, nil
	}
	folder, err := os.MkdirTemp("", "simrun-")
	if err != nil {
		return "", err
	}
	return writeInto(folder, name, text)
}

func writeInto(folder, name, text string) (string, error) {
	path, err := filepath.Abs(filepath.Join(folder, name))
	if err = cmp.Or(err, os.MkdirAll(folder, 0o777)); err != nil {
		return "", err
	}
	if old, _ := os.ReadFile(path); string(old) == text {
		return path, nil
	}
	return path, os.WriteFile(path, []byte(text), 0o666)
}

// Load reads a schedule's file.
func Load(path string) (*Schedule, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n")
	version, isSchedule := strings.CutPrefix(strings.TrimSpace(lines[0]), fileMagic+" ")
	if !isSchedule || len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is not a saved schedule, which begins with %q", path, fileMagic)
	} else if version != strconv.Itoa(fileVersion) {
		return nil, fmt.Errorf("%s is a schedule of version %.20q, and this simrun reads version %d", path, version, fileVersion)
	}
	s, made := &Schedule{path: path}, map[ID]bool{}
	for number := 2; number <= len(lines); number++ {
		line, _, _ := strings.Cut(lines[number-1], "#")
		if err := s.parse(strings.Fields(line), number, made); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	if s.Ranks == 0 {
		return nil, fmt.Errorf("%s does not say how many ranks it is for", path)
	}
	return s, nil
}

func (s *Schedule) parse(words []string, line int, made map[ID]bool) error {
	valid := true
	number := func(word int, least int64) int32 {
		n, err := strconv.ParseInt(words[word], 10, 32)
		valid = valid && err == nil && n >= least
		return int32(n)
	}
	switch {
	case len(words) == 0:
		return nil
	case len(words) == 2 && words[0] == "ranks":
		if s.Ranks = int(number(1, 1)); valid {
			return nil
		}
	case len(words) == 4 && slices.Contains(kindNames[:], words[1]):
		id := ID{number(0, 0), Kind(slices.Index(kindNames[:], words[1])), number(2, 1), number(3, Nothing)}
		if valid && made[id.choice()] {
			return errors.New("an earlier line makes the same choice")
		} else if valid {
			s.Steps, s.lines, made[id.choice()] = append(s.Steps, id), append(s.lines, line), true
			return nil
		}
	}
	return errors.New(`this is neither "ranks N" nor a step such as "0 match 1 3"`)
}

// Fits refuses a job of another size.
func (s *Schedule) Fits(ranks int) error {
	if ranks != s.Ranks {
		return fmt.Errorf("%s is a schedule of %d ranks, and the job has %d", s.path, s.Ranks, ranks)
	}
	return nil
}

// Parting says where a replay left the schedule, or is empty if it never did.
func (s *Schedule) Parting(t *Trace) string {
	if t.Followed >= len(s.Steps) {
		return ""
	}
	id := s.Steps[t.Followed]
	what := fmt.Sprintf("the program never came to rank %d's %s number %d", id.Rank, kindNames[id.Kind], id.Number)
	if i := slices.IndexFunc(t.Nodes, func(n Node) bool { return n.ID.choice() == id.choice() }); i >= 0 {
		what = fmt.Sprintf("rank %d's %s number %d could not come at that point", id.Rank, kindNames[id.Kind], id.Number)
		if taken := t.Nodes[i].ID.Option; taken != id.Option {
			what = fmt.Sprintf("rank %d's %s number %d could not have option %d, and had %d", id.Rank, kindNames[id.Kind], id.Number, id.Option, taken)
		}
	}
	return fmt.Sprintf("the replay parted from its schedule at %s:%d, after %d of %d steps: %s", s.path, s.lines[t.Followed], t.Followed, len(s.Steps), what)
}
