package mpi

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// spawnCommand reads one program's arguments and hints.
func spawnCommand(program, argv address, count int, given *info.Info) job.Command {
	here, err := os.Getwd()
	check(err)
	command := job.Command{
		Program: readString(program, "command"), Args: readStrings(argv, "argv"), Count: count, Dir: here, Keys: spawnKeys(count, given),
	}
	if dir, set := given.Get("wdir"); set {
		command.Dir, err = filepath.Abs(dir)
		check(err)
	}
	for _, dir := range append(filepath.SplitList(command.Keys["path"]), command.Dir, here) {
		candidate, _ := filepath.Abs(filepath.Join(dir, command.Program)) // Getwd has succeeded
		if _, err := exec.LookPath(candidate); err == nil && !filepath.IsAbs(command.Program) {
			command.Program = candidate
		}
	}
	return command
}

func spawnKeys(count int, given *info.Info) job.Keys {
	keys := job.Keys{hint.MaxProcs: strconv.Itoa(count)}
	for _, key := range []string{hint.Soft, hint.AppNumber, hint.InitialHandler, hint.MemoryKinds, "host", "arch", "path", "file"} {
		if value := hint.Word(given, key); value != "" {
			keys[key] = value
		}
	}
	if name, set := keys[hint.InitialHandler]; set {
		var err error
		if keys[hint.InitialHandler], err = hint.Handler(name); err != nil {
			refuse(fault.InfoValue, "the hint %s: %v", hint.InitialHandler, err)
		}
	}
	return keys
}

// soften lowers the counts of the commands that have the hint soft, to what they allow and the job has room for.
func (st *State) soften(commands []job.Command) {
	room := st.rank.Job.Room()
	for _, command := range commands {
		if command.Keys[hint.Soft] == "" {
			room -= command.Count
		}
	}
	total, softened := 0, false
	for i, command := range commands {
		if soft := command.Keys[hint.Soft]; soft != "" && command.Count >= 0 {
			limit := min(command.Count, max(room, 0))
			count, err := hint.LargestSoft(soft, limit)
			if err != nil {
				refuse(fault.InfoValue, "the hint soft: %v", err)
			} else if count < 0 {
				check(fault.Failed(fault.Spawn, "cannot spawn: the hint soft is %q, which allows no number of ranks up to %d", soft, limit))
			}
			commands[i].Count, room, softened = count, room-count, true
		}
		total += commands[i].Count
	}
	if softened && total == 0 {
		check(fault.Failed(fault.Spawn, "cannot spawn: the hint soft leaves no rank to start"))
	}
}

// spawnCodes has a code for each rank that was asked for.
func spawnCodes(commands []job.Command, started bool) (codes []int) {
	for _, command := range commands {
		asked, _ := hint.Int(command.Keys[hint.MaxProcs])
		if started {
			codes, asked = append(codes, make([]int, command.Count)...), asked-command.Count
		}
		codes = append(codes, slices.Repeat([]int{abi.MPI_ERR_SPAWN}, min(max(asked, 0), job.MaxGoroutines))...)
	}
	return codes
}

func (cm *communicator) spawn(root int, codes ints, read func() []job.Command) (*communicator, error) {
	var commands []job.Command
	made, err := cm.Spawn(root, func() ([]job.Command, error) {
		err := refusalOf(func() {
			commands = read()
			cm.state.soften(commands)
		})
		return commands, err
	})
	switch {
	case codes.address == abi.MPI_ERRCODES_IGNORE:
	case made != nil:
		children, _ := made.RemoteGroup() // it is an intercommunicator
		codes.write(spawnCodes(cm.state.rank.Job.Spawned(children[0]), true))
	case codeOf(err) == abi.MPI_ERR_SPAWN:
		codes.writeFirst(job.MaxProcesses, spawnCodes(commands, false))
	}
	return cm.child(made), err
}

func mpiCommSpawn(c *call, program, argv address, count int, given handle, root int, cm *communicator, codes ints) (*communicator, error) {
	return cm.spawn(root, codes, func() []job.Command { return []job.Command{spawnCommand(program, argv, count, c.hints(given))} })
}

func mpiCommSpawnMultiple(c *call, n int, programs, argvs address, counts ints, given address, root int, cm *communicator, codes ints) (*communicator, error) {
	return cm.spawn(root, codes, func() (commands []job.Command) {
		for i, program := range array[address](programs, "array_of_commands", n) {
			var argv address
			if argvs != abi.MPI_ARGVS_NULL {
				argv = array[address](argvs, "array_of_argv", n)[i]
			}
			commands = append(commands, spawnCommand(program, argv, counts.element(i).get(), c.hints(array[handle](given, "array_of_info", n)[i])))
		}
		return commands
	})
}

func mpiCommGetParent(c *call) (*communicator, error) {
	if c.parent == nil && c.endpoint.Parent() != nil {
		c.parent = c.newCommunicator(c.endpoint.Parent(), c.initialHandler())
		c.communicators.handleOf(c.parent)
		c.parent.origin = 0 // the program did not make it, so need not free it
	}
	if c.parent == nil || c.parent.handle == 0 {
		return nil, nil
	}
	return c.parent, nil
}
