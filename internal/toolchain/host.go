package toolchain

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// hostedFolder comes first in the search for libraries where ranks are goroutines.
const hostedFolder, hostSoname = "lib/hosted", "libsimrun_host.so"

// hostLibrary is preloaded into a program to run all its ranks in that process.
var hostLibrary = &Library{
	Name:   "host",
	Inputs: []string{faces + "core/host", faces + "core/c/stack.c", faces + "core/c/core.h", faces + "core/c/layouts", "internal/toolchain/host.go"},
	Flags:  Flags{Compile: []string{"-ftls-model=initial-exec"}, Link: []string{"-Wl,-z,initfirst"}},
	Build:  func(b *Build) error { return b.hosted(hostSoname) },
}

// hostedMPILibrary is MPI's face for all ranks of such a process. A copy for each would double a small rank's memory.
var hostedMPILibrary = &Library{
	Name:   "hosted_mpi",
	Inputs: append([]string{"internal/toolchain/host.go"}, mpiLibrary.Inputs...),
	Flags:  Flags{Compile: []string{"-DSIMRUN_HOSTED"}},
	Build:  func(b *Build) error { return b.hosted(mpiLibrary.Sonames[0]) },
}

func init() {
	RegisterLibrary(hostLibrary)
	RegisterLibrary(hostedMPILibrary)
}

func (b *Build) hosted(soname string) error {
	if runtime.GOARCH != "amd64" {
		return nil
	}
	objects, err := b.Compile(b.Library.Inputs...)
	if err == nil {
		err = b.linkShared(soname, objects)
	}
	if err == nil {
		err = os.Mkdir(filepath.Join(b.Out, hostedFolder), 0o755)
	}
	if err != nil {
		return err
	}
	return os.Rename(filepath.Join(b.Out, "lib", soname), filepath.Join(b.Out, hostedFolder, soname))
}

// Host readies a native program to hold all its ranks as goroutines, or else says why it cannot.
func (k *Kit) Host(p *Program) (whyNot string, err error) {
	preloaded, named := p.setting("LD_PRELOAD"), fileOfProcess([]byte(strings.Join(p.Args, " ")))
	switch {
	case !p.Linked:
		return "the program is not itself linked to MPI or OpenSHMEM", nil
	case !canSwitchThreadPointer():
		return "goroutines need x86-64, with FSGSBASE and Linux 5.9", nil
	case preloaded != "" && preloaded != heapLibrary.Sonames[0]:
		return "LD_PRELOAD is set", nil
	case named != "":
		return "an argument names " + named, nil
	case addressSpaceIsLimited():
		return "ulimit -v or -d is set", nil
	}
	if whyNot = whyNotShareable(p.Path); whyNot == "" && slices.Contains(p.Libraries, redirectLibrary.Name) {
		whyNot = "the program is built for another MPI, or has an old kind of run path"
	}
	if whyNot != "" {
		return whyNot, nil
	}
	p.PrependPath("LD_LIBRARY_PATH", k.Folders(hostedFolder)...)
	p.Env = append(p.Env, "LD_BIND_NOW=1", "LD_PRELOAD="+strings.TrimSuffix(hostSoname+":"+preloaded, ":"))
	if slices.Contains(p.Libraries, mpiLibrary.Name) {
		return "", k.Need(hostLibrary, hostedMPILibrary)
	}
	return "", k.Need(hostLibrary)
}

func canSwitchThreadPointer() bool {
	const capabilities, fsgsbase = 26, 2 // AT_HWCAP2
	vector, _ := unix.Auxv()
	return runtime.GOARCH == "amd64" && slices.ContainsFunc(vector, func(pair [2]uintptr) bool { return pair[0] == capabilities && pair[1]&fsgsbase != 0 })
}

func addressSpaceIsLimited() bool {
	return slices.ContainsFunc([]int{unix.RLIMIT_AS, unix.RLIMIT_DATA}, func(resource int) bool {
		var limit unix.Rlimit
		return unix.Getrlimit(resource, &limit) == nil && limit.Cur != unix.RLIM_INFINITY
	})
}
