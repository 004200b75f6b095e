package toolchain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const redirectFile = "lib/libsimrun_redirect.so"

// redirectLibrary has the dynamic linker load simrun's libraries where a run path would lead to another MPI's.
var redirectLibrary = &Library{
	Name:   "redirect",
	Inputs: []string{"internal/toolchain/redirect.go", faces + "abi/redirect"},
	Build: func(b *Build) error {
		objects, err := b.Compile(b.Library.Inputs...)
		if err != nil {
			return err
		}
		return b.Run(cCompiler.Command(append(objects, "-shared", "-nostdlib", "-o", filepath.Join(b.Out, redirectFile))...))
	},
}

func init() {
	sonames := slices.Concat(mpiLibrary.Sonames, []string{filepath.Base(engineFile)})
	for _, a := range foreignABIs {
		sonames = slices.Concat(sonames, a.c.Sonames, a.fortran.Sonames)
	}
	redirectLibrary.Flags.Compile = []string{"-ffreestanding", "-fno-stack-protector", `-DSONAMES="` + strings.Join(sonames, `","`) + `"`}
	RegisterLibrary(redirectLibrary)
}

func (k *Kit) redirect(p *Program) {
	p.PrependPath("LD_AUDIT", k.File(redirectFile))
	// With an auditor, glibc sizes the threads' static storage before it has seen the libraries.
	const forUnseen = 6 << 10 // jemalloc needs 3 KiB
	p.PrependPath("GLIBC_TUNABLES", fmt.Sprint("glibc.rtld.optional_static_tls=", p.StaticTLS+forUnseen))
}
