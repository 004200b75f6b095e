package report_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

type event struct {
	Name, Cat, Ph string
	Pid, Tid      int
	Arrow         int  `json:"bind_id"`
	Arrives       bool `json:"flow_in"`
	Ts, Dur       float64
	Args          struct {
		Name, Line, By string
		Bytes, Calls   int
		Unfinished     bool
	}
	rank, track string
}

func (e *event) start() int64 { return int64(math.Round(e.Ts * 1000)) }
func (e *event) end() int64   { return e.start() + int64(math.Round(e.Dur*1000)) }

type timeline struct {
	TraceEvents []*event
	OtherData   struct{ Truncated string }
	arrows      map[string]int // by "rank 0 MPI_Send > rank 1 MPI_Recv"
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err = cmp.Or(err, json.Unmarshal(data, into)); err != nil {
		t.Fatal(err)
	}
}

// traced runs simrun, and checks all that must hold of any trace.
func traced(t *testing.T, status int, args ...string) (*timeline, testkit.Result) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "la trace é.json")
	result := testkit.Run(t, append([]string{"-trace", path}, args...)...)
	if result.Status != status {
		t.Fatalf("want status %d: %v", status, result)
	}
	l := &timeline{arrows: map[string]int{}}
	readJSON(t, path, l)
	ranks, names, tracks := map[int]string{}, map[int]string{}, map[int][]*event{}
	for _, e := range l.TraceEvents {
		switch e.rank, e.track = ranks[e.Pid], names[e.Tid]; {
		case e.Name == "process_name":
			ranks[e.Pid] = e.Args.Name
		case e.Name == "thread_name":
			names[e.Tid] = e.Args.Name
		case e.Ph == "X":
			tracks[e.Tid] = append(tracks[e.Tid], e)
		}
	}
	ends := map[int][2]arrowEnd{}
	for _, events := range tracks {
		checkTrack(t, events, ends)
	}
	for id, pair := range ends {
		// Perfetto reads slices by their starts, drops an arrow whose head comes first, and draws from the end of its tail.
		if from, to := pair[0], pair[1]; from.event == nil || to.event == nil || from.end() >= to.start() {
			t.Fatalf("arrow %d lacks an end, or points backwards: %+v to %+v", id, from.event, to.event)
		}
		l.arrows[pair[0].call+" > "+pair[1].call]++
	}
	return l, result
}

type arrowEnd struct {
	*event
	call string // that it lies in
}

// checkTrack requires that slices nest, and notes where arrows end.
func checkTrack(t *testing.T, events []*event, ends map[int][2]arrowEnd) {
	t.Helper()
	slices.SortStableFunc(events, func(a, b *event) int { return cmp.Compare(a.start(), b.start()) })
	var open []*event
	for _, e := range events {
		for len(open) > 0 && open[len(open)-1].end() <= e.start() {
			open = open[:len(open)-1]
		}
		switch {
		case e.track == "":
			t.Fatalf("%+v is on a track without a name", e)
		case len(open) > 0 && e.end() > open[len(open)-1].end():
			t.Fatalf("%+v sticks out of %+v", e, open[len(open)-1])
		case len(open) == 0 && (e.Cat == "message" || e.Cat == "transfer" || e.Cat == "wait"):
			t.Fatalf("%+v is in no call", e)
		}
		open = append(open, e)
		if pair, end := ends[e.Arrow], (arrowEnd{e, e.rank + " " + open[0].Name}); e.Arrives {
			ends[e.Arrow] = [2]arrowEnd{pair[0], end}
		} else if e.Arrow != 0 {
			ends[e.Arrow] = [2]arrowEnd{end, pair[1]}
		}
	}
}

func (l *timeline) count(matches func(*event) bool) (n int) {
	for _, e := range l.TraceEvents {
		if e.Ph != "M" && matches(e) {
			n++
		}
	}
	return n
}

func (l *timeline) want(t *testing.T, n int, track, name string) {
	t.Helper()
	if got := l.count(func(e *event) bool { return e.track == track && e.Name == name }); got != n {
		t.Errorf("%d slices %q on %q, want %d", got, name, track, n)
	}
}

func (l *timeline) wantArrows(t *testing.T, n int, arrow string) {
	t.Helper()
	if l.arrows[arrow] != n {
		t.Errorf("want %d arrows %q among %v", n, arrow, l.arrows)
	}
}

func (l *timeline) wantUnfinished(t *testing.T, rank, name string) {
	t.Helper()
	if l.count(func(e *event) bool { return e.rank == rank && e.Name == name && e.Args.Unfinished }) != 1 {
		t.Errorf("%s is not shown to end in %s", rank, name)
	}
}

const (
	cProgram  = "testdata/ranks.c"
	goProgram = "testdata/ranks/main.go"
)

// lineOf is the number of the first line of a file that holds a text.
func lineOf(t *testing.T, path, text string) int {
	t.Helper()
	data, err := os.ReadFile(path)
	before, _, found := strings.Cut(string(data), text)
	if !found {
		t.Fatalf("no %q in %s (error: %v)", text, path, err)
	}
	return strings.Count(before, "\n") + 1
}

func TestTimelineOfCleanRun(t *testing.T) {
	t.Parallel()
	const name = "\"},{\\ <é>\n"
	l, result := traced(t, 0, "-pes", "3", cProgram, "clean", name)
	if result.Stderr != "" {
		t.Error(result)
	}
	l.want(t, 10, "rank 2", "MPI_Win_fence")
	l.want(t, 1, "rank 0", "MPI_Comm_rank") // which is a hot path in a plain run
	l.want(t, 15, "epochs", "epoch: fence, "+name)
	l.want(t, 1, "epochs", "epoch: lock on rank 1, "+name)
	l.want(t, 3, "epochs", "epoch: lock on all ranks")
	l.wantArrows(t, 5, "rank 2 MPI_Put > rank 0 MPI_Put")
	l.wantArrows(t, 1, "rank 1 MPI_Get > rank 0 MPI_Get")
	if n := l.count(func(e *event) bool { return e.Name == "receive" && e.Args.Bytes == 16 }); n != 15 {
		t.Errorf("%d messages arrive, want 15", n)
	}
	line := fmt.Sprintf("%s:%d", cProgram, lineOf(t, cProgram, "MPI_Bcast"))
	if l.count(func(e *event) bool { return e.Name == "MPI_Bcast" && e.Args.Line == line }) != 3 {
		t.Errorf("the broadcasts are not at %s", line)
	}
	if l.count(func(e *event) bool { return e.Name == "wait" }) == 0 || l.count(func(e *event) bool { return e.Args.Unfinished }) > 0 {
		t.Error("want some waits, and no unfinished call")
	}
}

func TestTimelineOfFailures(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		args           []string
		status         int
		call, headline string
	}{
		{[]string{cProgram, "deadlock"}, 66, "MPI_Recv", "deadlock: 3 ranks wait"},
		{[]string{cProgram, "crash"}, 137, "MPI_Barrier", "rank 1 was killed"},
		{[]string{"-timeout", "2s", cProgram, "hang"}, 124, "MPI_Barrier", "timeout:"},
		{[]string{"-mode", "goroutine", goProgram, "deadlock"}, 66, "sim.Recv", "deadlock:"},
		{[]string{"-mode", "process", goProgram, "deadlock"}, 66, "sim.Recv", "deadlock:"},
		{[]string{"-mode", "goroutine", goProgram, "exit"}, 5, "Comm.Barrier", "status 5"},
	} {
		t.Run(strings.Join(c.args, " "), func(t *testing.T) {
			t.Parallel()
			l, _ := traced(t, c.status, append([]string{"-pes", "3"}, c.args...)...)
			l.wantUnfinished(t, "rank 0", c.call)
			if l.count(func(e *event) bool { return e.Cat == "finding" && strings.Contains(e.Name, c.headline) }) != 1 {
				t.Errorf("no mark says %q", c.headline)
			}
			if l.count(func(e *event) bool { return e.rank == "rank 1" && e.Cat == "epoch" }) == 0 {
				t.Error("what rank 1 did is lost")
			}
		})
	}
}

func TestTimelineOfGoPrograms(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"goroutine", "process"} {
		l, _ := traced(t, 0, "-pes", "2", "-mode", mode, goProgram, "spawn")
		l.wantArrows(t, 2, "rank 0 Window.Put > rank 1 Window.Put")
		l.wantArrows(t, 2, "rank 0 of spawn 1 Window.Put > rank 0 of spawn 1 Window.Put")
		line := fmt.Sprintf("main.go:%d", lineOf(t, goProgram, "win.Put"))
		if l.count(func(e *event) bool { return strings.HasSuffix(e.Args.Line, line) }) != 3 {
			t.Errorf("%s: not each rank has a put at %s", mode, line)
		}
	}
	l, _ := traced(t, 0, "-pes", "2", goProgram, "twice")
	l.wantArrows(t, 2, "rank 0 of run 2 Window.Put > rank 1 of run 2 Window.Put")
}

func TestThreadsGetTracksOfTheirOwn(t *testing.T) {
	t.Parallel()
	l, _ := traced(t, 0, "-pes", "2", cProgram, "threads")
	if l.count(func(e *event) bool { return e.Name == "MPI_Recv" }) != 80 || l.count(func(e *event) bool { return e.track == "concurrent calls 1" }) == 0 {
		t.Error("want 80 receives, some of them side by side")
	}
}

func TestStreamsGetTracksOfTheirOwn(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "g++")
	l, _ := traced(t, 0, "testdata/streams.hip")
	l.want(t, 1, "GPU stream 0", "kernel fill")
	l.want(t, 1, "GPU stream 1", "kernel fill")
	l.want(t, 1, "rank 0", "hipDeviceSynchronize")
}

func TestPollingSharesSlices(t *testing.T) {
	t.Parallel()
	l, _ := traced(t, 0, cProgram, "poll")
	calls := 0
	n := l.count(func(e *event) bool {
		if e.Name == "MPI_Comm_test_inter" {
			calls += max(e.Args.Calls, 1)
		}
		return e.Name == "MPI_Comm_test_inter"
	})
	if calls != 20000 || n >= calls {
		t.Errorf("%d slices stand for %d calls, want fewer for 20000", n, calls)
	}
}

func TestTimelineStopsAtItsLimit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	trace, page := filepath.Join(dir, "trace"), filepath.Join(dir, "page")
	result := testkit.Run(t, "-trace", trace, "-report", page, cProgram, "flood")
	data, err := os.ReadFile(trace)
	if err != nil || !json.Valid(data) {
		t.Fatalf("the trace is not valid (error: %v)", err)
	}
	const notice = "reached its limit"
	if text := string(data); !result.Clean(notice) || strings.Count(text, notice) != 2 || strings.Contains(text, "MPI_Finalize") {
		t.Errorf("the trace should stop, and say so in its header, on its track and in a warning: %v", result)
	}
	if data, _ = os.ReadFile(page); !strings.Contains(string(data), "600,000") {
		t.Error("the page does not count the calls past the limit")
	}
}

func TestExploringDescribesTheRunThatIsShown(t *testing.T) {
	t.Parallel()
	for ranks, status := range map[string]int{"2": 0, "4": 3} {
		l, result := traced(t, status, "-pes", ranks, "-explore", "24", cProgram, "choice")
		name := "epoch: fence, " + strings.TrimSpace(result.Stdout)
		l.want(t, 5, "epochs", name)
	}
}

func TestFilesThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	kept := testkit.Write(t, "kept.c", "int main(void) {}\n")
	other := filepath.Join(t.TempDir(), "other")
	for _, c := range []struct {
		args   []string
		status int
		stderr string
	}{
		{[]string{"-trace", "", cProgram}, 2, "name of a file"},
		{[]string{"-trace", kept, "-report", filepath.Join(other, "page"), cProgram}, 2, "-report: open"},
		{[]string{"-trace", other, "-findings", other, cProgram}, 2, "name the same file"},
		{[]string{"-report", kept, kept}, 2, "would overwrite"},
		{[]string{"-report", kept, "no-such-program"}, 2, "no-such-program"},
		{[]string{"-trace", "/dev/full", cProgram, "flood"}, 1, "no space left"},
		{[]string{"-findings", "/dev/full", cProgram, "clean"}, 1, "no space left"},
	} {
		if got := testkit.Run(t, c.args...); got.Status != c.status || !strings.Contains(got.Stderr, c.stderr) {
			t.Errorf("%q: %v", c.args, got)
		}
	}
	if data, _ := os.ReadFile(kept); !strings.HasPrefix(string(data), "int main") {
		t.Error("a refused command line has changed a file")
	}
}
