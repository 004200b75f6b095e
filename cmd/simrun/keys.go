package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/launch"
)

// These are the flags that the MPI standard gives mpiexec. A program finds them in MPI_INFO_ENV.

func init() { flagGroups = append(flagGroups, keyFlags) }

func keyFlags(flags *flag.FlagSet, v *invocation) {
	for _, key := range []string{hint.Soft, "arch", "path", "file"} {
		flags.Func(key, "", func(value string) error {
			v.part().keys[key] = value
			return nil
		})
	}
	flags.Func("initial-errhandler", "", func(name string) (err error) {
		v.part().keys[hint.InitialHandler], err = hint.Handler(name)
		return err
	})
	flags.Func("memory-alloc-kinds", "", func(kinds string) error {
		v.keys[hint.MemoryKinds] = kinds
		return nil
	})
	flags.Func("usize", "", func(size string) (err error) {
		switch strings.ToUpper(size) {
		case "INFINITE":
			v.config.Universe = 0
		case "SYSTEM":
			v.config.Universe = runtime.NumCPU()
		default:
			v.config.Universe, err = positive(size, "rank")
		}
		return err
	})
}

// addToJob settles the number of a part's ranks, and its keys.
func (v *invocation) addToJob(p *part) error {
	p.count = cmp.Or(p.count, v.perNode)
	asked := p.count
	if soft, set := p.keys[hint.Soft]; set {
		limit := min(cmp.Or(asked, job.MaxProcesses), job.MaxProcesses-v.config.Size)
		count, err := hint.LargestSoft(soft, limit)
		if err != nil {
			return fmt.Errorf("-soft: %w", err)
		} else if count < 1 {
			return fmt.Errorf("-soft %s allows no number of ranks from 1 to %d", soft, limit)
		}
		p.count = count
	}
	p.count = cmp.Or(p.count, 1)
	p.keys[hint.MaxProcs] = strconv.Itoa(cmp.Or(asked, p.count))
	maps.Copy(p.keys, v.keys)
	v.config.Size += p.count
	v.config.Keys = append(v.config.Keys, p.keys)
	return nil
}

// program is the part's own if it is in a folder of -path or in the working folder, and else its name.
func (p *part) program() string {
	for _, dir := range filepath.SplitList(p.keys["path"]) {
		if found := launch.InFolder(dir, p.command[0]); found != p.command[0] {
			return found
		}
	}
	return launch.InFolder(p.dir, p.command[0])
}
