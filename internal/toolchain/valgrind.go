package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const suppressionsFile = "lib/valgrind.supp"

// suppressions keeps valgrind quiet about the Go runtime, which moves its stacks and reads them freely.
var suppressions = &Library{
	Name:   "valgrind",
	Inputs: []string{"internal/toolchain/valgrind.go"},
	Build: func(b *Build) error {
		var text strings.Builder
		rule := func(kind string, frames ...string) {
			fmt.Fprintf(&text, "{\n  simrun\n  Memcheck:%s\n  %s\n}\n", kind, strings.Join(frames, "\n  "))
		}
		const engine = "obj:*/libsimrun.so"
		for kind := range strings.FieldsSeq("Cond Value1 Value2 Value4 Value8 Value16 Addr1 Addr2 Addr4 Addr8 Addr16 Addr32") {
			rule(kind, engine)
		}
		rule("Leak", "...", "fun:pthread_create*", "...", engine)
		rule("Free", "fun:free", "...", "fun:_vgnU_freeres") // at exit, glibc frees what it allocated early for an auditor
		return os.WriteFile(filepath.Join(b.Out, suppressionsFile), []byte(text.String()), 0o644)
	},
}

func init() {
	RegisterLibrary(suppressions)
	RegisterAdapter(adaptValgrind)
}

func adaptValgrind(k *Kit, p *Program) error {
	if !slices.ContainsFunc(p.Args, func(arg string) bool { return strings.Contains(arg, "valgrind") }) {
		return nil
	}
	if err := k.Need(suppressions); err != nil {
		return err
	}
	option := "--suppressions=" + k.File(suppressionsFile)
	if filepath.Base(p.Path) == "valgrind" {
		p.Args = slices.Insert(p.Args, 1, option)
	} else if !strings.Contains(option, " ") { // the variable has no quoting
		p.Env = append(p.Env, "VALGRIND_OPTS="+option+" "+os.Getenv("VALGRIND_OPTS"))
	}
	return nil
}
