//go:build linux

package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A system builds and starts workloads: simrun, or a peer.
type system struct {
	name, title string
	kinds       []kind
	env         []string
	version     []string // the command that prints it
	compile     func(w workload, executable string) []string
	launch      func(w workload, executable string) []string // without the program's arguments
}

func cc(compiler []string, w workload, executable string, libraries ...string) []string {
	return slices.Concat(compiler, []string{"-O2", "-g", "-o", executable}, strings.Fields(w.sources), libraries, []string{"-lm"})
}

// ownSystem also runs what needs no launcher.
func ownSystem(simrun string) *system {
	return &system{
		name: "simrun", title: "simrun", version: []string{simrun, "version"},
		env: []string{"SIMRUN_FLAGS=", "MPIEXEC_TIMEOUT="},
		compile: func(w workload, executable string) []string {
			switch {
			case w.kind == goBenchmark:
				return []string{"go", "test", "-c", "-o", executable, w.sources}
			case w.kind == goProgram:
				return []string{"go", "build", "-o", executable, w.sources}
			case w.kind == bare:
				return cc([]string{"gcc"}, w, executable)
			case w.kind == hip:
				return cc([]string{simrun, "hipcc"}, w, executable)
			case w.instrumented():
				return cc([]string{simrun, "cc", "-race"}, w, executable)
			}
			return cc([]string{simrun, "cc"}, w, executable)
		},
		launch: func(w workload, executable string) []string {
			switch w.kind {
			case goBenchmark:
				return []string{executable, "-test.run=^$", "-test.benchmem", "-test.benchtime=100ms", "-test.bench"}
			case bare:
				return []string{executable}
			}
			return slices.Concat([]string{simrun, "-pes", strconv.Itoa(w.ranks)}, strings.Fields(w.flags), []string{executable})
		},
	}
}

func (w workload) instrumented() bool { return w.flags == "-race" }

// against uses plain gcc, since conda's wrappers name a compiler of their own.
func against(prefix string) []string {
	lib := filepath.Join(prefix, "lib")
	return []string{"gcc", "-I" + filepath.Join(prefix, "include"), "-L" + lib, "-Wl,-rpath," + lib}
}

func launcher(prefix, line string, w workload, executable string) []string {
	words := append(strings.Fields(line), strconv.Itoa(w.ranks), executable)
	words[0] = filepath.Join(prefix, "bin", words[0])
	return words
}

func mpich(prefix string) *system {
	return &system{
		name: "mpich", title: "MPICH", kinds: []kind{mpi, petsc},
		env:     []string{"FI_PROVIDER=shm", "UCX_TLS=self,sm"},
		version: []string{filepath.Join(prefix, "bin", "mpichversion")},
		compile: func(w workload, executable string) []string { return cc(against(prefix), w, executable, "-lmpi") },
		launch: func(w workload, executable string) []string {
			return launcher(prefix, "mpiexec.hydra -launcher fork -iface lo -hosts 127.0.0.1 -n", w, executable)
		},
	}
}

func openMPI(prefix string) *system {
	return &system{
		name: "openmpi", title: "Open MPI", kinds: []kind{mpi, shmem},
		env:     []string{"UCX_TLS=self,sm", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"},
		version: []string{filepath.Join(prefix, "bin", "ompi_info"), "--version"},
		compile: func(w workload, executable string) []string {
			if w.kind == shmem {
				return cc(against(prefix), w, executable, "-loshmem", "-lmpi")
			}
			return cc(against(prefix), w, executable, "-lmpi")
		},
		launch: func(w workload, executable string) []string {
			if w.kind == shmem {
				return launcher(prefix, "oshrun --map-by :OVERSUBSCRIBE --mca btl self,sm -n", w, executable)
			}
			return launcher(prefix, "mpirun --map-by :OVERSUBSCRIBE --mca pml ob1 --mca btl self,sm -n", w, executable)
		},
	}
}

const (
	platformFile = "cluster.xml"
	// platform has a host for each rank. Its speeds set only the simulated time, which no workload reads.
	// SimGrid insists on the address of the DTD, and does not fetch it.
	platform = `<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-1023" speed="1Gf" bw="10GBps" lat="1us"/>
</platform>
`
)

func smpi(prefix string) *system {
	compiler := filepath.Join(prefix, "bin", "smpicc")
	return &system{
		name: "smpi", title: "SMPI", kinds: []kind{mpi},
		version: []string{compiler, "--version"},
		compile: func(w workload, executable string) []string { return cc([]string{compiler}, w, executable) },
		launch: func(w workload, executable string) []string {
			return launcher(prefix, "smpirun -platform "+platformFile+" --cfg=smpi/simulate-computation:no -np", w, executable)
		},
	}
}

// findPeers gives those of the chosen peers that some row needs.
func (o *options) findPeers(rows []row) ([]*system, error) {
	known := map[string]struct {
		describe func(prefix string) *system
		prefix   string
		provide  func() (string, error)
	}{
		"mpich":   {mpich, o.mpich, func() (string, error) { return fromConda("mpich", "5.0.2") }},
		"openmpi": {openMPI, o.openMPI, func() (string, error) { return fromConda("openmpi", "5.0.11") }},
		"smpi":    {smpi, o.smpi, simGridPrefix},
	}
	var peers []*system
	for _, name := range slices.Compact(slices.Sorted(strings.SplitSeq(cmp.Or(o.peers, "none"), ","))) {
		peer, ok := known[name]
		if name == "none" {
			continue
		} else if !ok {
			return nil, fmt.Errorf("-peers: %q is not mpich, openmpi, smpi or none", name)
		}
		if !slices.ContainsFunc(rows, peer.describe("").runs) {
			continue
		}
		prefix, err := filepath.Abs(peer.prefix)
		if peer.prefix == "" {
			prefix, err = peer.provide()
		}
		if err == nil {
			_, err = os.Stat(peer.describe(prefix).version[0])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w\n  Name its prefix with -%[1]s, or leave it out of -peers", name, err)
		}
		peers = append(peers, peer.describe(prefix))
	}
	return peers, nil
}

func (s *system) runs(r row) bool { return r.peers.given() && slices.Contains(s.kinds, r.peers.kind) }

// fromConda gives each package a prefix of its own, since several provide libmpi.
func fromConda(name, version string, others ...string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "simrun-peers", name+"-"+version)
	if records, _ := filepath.Glob(filepath.Join(prefix, "conda-meta", name+"-"+version+"-*.json")); len(records) > 0 {
		return prefix, nil
	}
	log.Printf("installing %s %s in %s", name, version, prefix)
	cmd := exec.Command("micromamba", append([]string{"create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", name + "=" + version}, others...)...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	return prefix, cmd.Run()
}

func simGridPrefix() (string, error) {
	path, err := exec.LookPath("smpirun")
	if err != nil {
		return "", fmt.Errorf("%w; on Debian, apt-get install libsimgrid-dev", err)
	}
	return filepath.Dir(filepath.Dir(path)), nil
}
