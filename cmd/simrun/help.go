package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
)

func printHelp(flags *flag.FlagSet) error {
	var text strings.Builder
	text.WriteString(`simrun runs an MPI, OpenSHMEM or rocSHMEM program, or a Go program, as many ranks on this machine.

usage: simrun [flags] PROGRAM [ARGS...] [: [flags] PROGRAM [ARGS...]]...
       simrun SUBCOMMAND [ARGS...]

PROGRAM is an executable, a Go package folder, or source files to build and run.

Flags, which may also stand in ` + flagsVariable + ":\n")
	flags.VisitAll(func(f *flag.Flag) {
		if value, usage := flag.UnquoteUsage(f); usage != "" {
			fmt.Fprintf(&text, "  -%s %s\t%s\n", f.Name, value, usage)
		}
	})
	text.WriteString("\nSubcommands:\n")
	for _, s := range allSubcommands() {
		if s.summary != "" {
			fmt.Fprintf(&text, "  %s %s\t%s\n", s.name, s.args, s.summary)
		}
	}
	text.WriteString(`
Exit status: 0 if every rank ended well; else the first failed rank's own, its abort code, or 128 + signal;
66 for a finding; 124 for -timeout; 2 for a wrong command line or a program that cannot be built or started.
`)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(table, text.String()) // Flush reports the error
	return table.Flush()
}
