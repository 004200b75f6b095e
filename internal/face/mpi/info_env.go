package mpi

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"golang.org/x/sys/unix"
)

// describeLaunch sets the keys of MPI_INFO_ENV, if their values fit. What the launcher or the spawn was
// asked for comes before what is so.
func describeLaunch(in *info.Info, launch job.Launch, command []string) {
	set := func(key, otherwise string) {
		if value := cmp.Or(launch.Keys[key], otherwise); value != "" {
			_ = in.Set(key, value)
		}
	}
	if len(command) > 0 {
		set("command", command[0])
		set("argv", strings.Join(command[1:], " "))
	}
	var system unix.Utsname
	_ = unix.Uname(&system) // it fails only on a bad pointer
	directory, _ := os.Getwd()
	set(hint.MaxProcs, strconv.Itoa(max(launch.Config.Size, 1)))
	set(hint.InitialHandler, hint.ErrorsAreFatal)
	set(hint.MemoryKinds, "")
	set(hint.Soft, "")
	set("host", unix.ByteSliceToString(system.Nodename[:]))
	set("arch", unix.ByteSliceToString(system.Machine[:]))
	set("wdir", directory)
	set("path", "")
	set("file", "")
}

func mpiInfoCreateEnv(c *call, argc int, argv address) (*info.Info, error) {
	command, in := os.Args, info.New()
	if argc > 0 && argv != 0 {
		command = nil
		for _, word := range array[address](argv, "argv", argc) {
			command = append(command, readString(word, "argv"))
		}
	}
	describeLaunch(in, c.native.Launch(), command)
	return in, nil
}
