package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/simrun-hpc/simrun/internal/toolchain"
)

// A subcommand counts only as the first argument. One with no summary is left out of the help.
type subcommand struct {
	name, args, summary string
	run                 func(args []string) error
}

// subcommands is added to by init functions. The compiler drivers come from the toolchain.
var subcommands []subcommand

func init() {
	subcommands = append(subcommands,
		subcommand{"env", "[-abi NAME]", `print shell lines that put mpicc, mpiexec and the rest on the path: eval "$(simrun env)"`, printEnvironment},
		subcommand{"archive", "FILE.tar.gz", "write a release archive, which runs C programs where there is no Go", writeArchive},
		subcommand{"version", "", "print the version", func([]string) error { return printVersion() }},
		subcommand{"help", "", "print this text", func([]string) error { return runJob([]string{"-help"}) }},
	)
}

func allSubcommands() []subcommand {
	var all []subcommand
	for _, d := range toolchain.Drivers() {
		summary := fmt.Sprintf("run %s with simrun's headers and libraries", d.Compiler.What)
		all = append(all, subcommand{d.Name, "ARGS...", summary, func(args []string) error { return drive(d, args) }})
	}
	return append(all, subcommands...)
}

func wrapperNamed(name string) *toolchain.Driver {
	for _, d := range toolchain.Drivers() {
		if slices.Contains(d.Wrappers, name) {
			return d
		}
	}
	return nil
}

func drive(d *toolchain.Driver, args []string) error {
	kit, err := toolchain.Open(os.Stderr)
	if err != nil {
		return err
	}
	err = d.Drive(kit, args, version(), os.Stdout)
	if compiler, ok := err.(*exec.ExitError); ok && compiler.ExitCode() > 0 {
		return exitStatus(compiler.ExitCode())
	}
	return err
}

func printEnvironment(args []string) error {
	flags := flag.NewFlagSet("env", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	abi := flags.String("abi", "standard", "")
	if flags.Parse(args) != nil || flags.NArg() > 0 {
		return errors.New("simrun env takes no arguments but -abi NAME; to start ranks through the env program, put a flag such as -pes first")
	}
	kit, err := toolchain.Open(os.Stderr)
	if err != nil {
		return err
	}
	if err := kit.ChooseABI(*abi); err != nil {
		return err
	}
	lines, err := kit.Environment(launcherNames, version())
	if err == nil {
		_, err = fmt.Print(lines)
	}
	return err
}

func writeArchive(args []string) error {
	if len(args) != 1 {
		return errors.New("usage: simrun archive FILE.tar.gz")
	}
	kit, err := toolchain.Open(os.Stderr)
	if err != nil {
		return err
	}
	return kit.Archive(args[0])
}

func printVersion() error {
	_, err := fmt.Printf("simrun %s %s/%s\n", version(), runtime.GOOS, runtime.GOARCH)
	return err
}

// version is the module's, which the go command takes from a tag or a commit.
func version() string {
	const unknown = "v0.0.0"
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "(devel)" {
		return unknown
	}
	return cmp.Or(info.Main.Version, unknown)
}
