package launch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A rank is one process of the job.
type rank struct {
	id      job.ID
	name    string
	command *Command
	env     []string // shared by the ranks of a command
	place   place
	reads   bool // gets the standard input
}

// plan lists the ranks of a world, none of which has started.
func (r *run) plan(w job.World, commands []Command, first bool) []rank {
	own := append(slices.Concat(placeVariables[:]...), job.Variable, crashVariable, job.LifelineVariable)
	ranks, placed, program := make([]rank, 0, w.Size()), places(r.job, w), -1
	for i := range commands {
		env := append(environment(commands[i].Env, own...), r.crashes.setting, r.family.setting)
		env = withWaitPolicy(env, int(r.job.Waits.Ranks.Load()), int(r.job.Waits.Cores))
		if !commands[i].SameProgram {
			program++
		}
		for range commands[i].Count {
			number := len(ranks)
			id := w.ID(number)
			r.job.SetCommand(id, program)
			ranks = append(ranks, rank{id: id, name: r.job.Name(id), command: &commands[i], env: env, reads: first && number == 0, place: placed[number]})
		}
	}
	return ranks
}

func (r *run) start(rank rank) (pid int, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot start %s, %s: %w", rank.name, rank.command.Args[0], explainStart(err, rank.command))
		}
	}()
	files := []uintptr{r.null.Fd(), 0, 0, segmentFD: r.job.Segment.File().Fd(), lifelineFD: uintptr(r.family.lifeline[0]), crashFD: r.crashes.file.Fd()}
	for _, file := range r.Files {
		files = append(files, file.Fd())
	}
	// Only the foreground process group may read a terminal.
	foreground := rank.command.Terminal
	if rank.command.Terminal {
		files[0], files[1], files[2] = 0, 1, 2
	} else if r.relay == nil { // a Parent's
		files[1], files[2], foreground = 1, 2, true
	} else {
		if rank.reads && r.Stdin != nil {
			files[0] = r.Stdin.Fd()
			foreground = IsTerminal(r.Stdin)
		}
		for stream := range 2 {
			pipe, err := r.output(rank, stream)
			if err != nil {
				return 0, err
			}
			defer func() { _ = syscall.Close(pipe) }()
			files[1+stream] = uintptr(pipe)
		}
	}
	env := slices.Concat(rank.env, rank.place.settings(), []string{job.Environment(rank.id, segmentFD)})
	if pid, err = r.family.start(rank.command, env, files, foreground); err != nil {
		return 0, err
	}
	r.ranks[pid] = rank
	r.log("started %s as process %d", rank.name, pid)
	return pid, nil
}

// output opens what a rank is to write its stdout (0) or stderr (1) to.
func (r *run) output(rank rank, stream int) (fd int, err error) {
	if pattern := r.Redirect[stream]; pattern != "" {
		return r.openRedirected(ForRank(pattern, rank.place.rank))
	}
	s, aside, err := r.route(rank, stream)
	if err != nil {
		return 0, err
	}
	if r.Witness != nil && stream == 1 {
		aside = io.MultiWriter(aside, r.Witness.Stderr(rank.name))
	}
	s.copied = aside
	return r.relay.add(s)
}

// openRedirected empties a file only for the first rank that writes to it.
func (r *run) openRedirected(path string) (fd int, err error) {
	mode := syscall.O_WRONLY | syscall.O_CREAT | syscall.O_APPEND | syscall.O_CLOEXEC
	if !r.redirected[path] {
		mode, r.redirected[path] = mode|syscall.O_TRUNC, true
	}
	if fd, err = syscall.Open(path, mode, 0o666); err != nil {
		return 0, errors.New("its output file " + path + ": " + err.Error()) // which explainStart must not take for the program's
	}
	return fd, nil
}

func explainStart(err error, command *Command) error {
	if _, missing := os.Stat(command.Dir); command.Dir != "" && missing != nil {
		return fmt.Errorf("its working folder %s: %w", command.Dir, errors.Unwrap(missing))
	}
	switch _, missing := os.Stat(command.Path); {
	case errors.Is(err, syscall.ENOENT) && missing == nil:
		return errors.New("its interpreter is missing (check the #! line, which must not end in a carriage return)")
	case errors.Is(err, syscall.ENOEXEC):
		return errors.New("it is neither a program for this machine nor a script with a #! line")
	}
	return explainLimit(err)
}
