package main

import (
	"flag"
	"os"
	"regexp"
	"testing"
)

func TestManualListsAllThatTheHelpDoes(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command-line.md")
	if err != nil {
		t.Fatal(err)
	}
	check := func(name, help string) {
		if help != "" && !regexp.MustCompile("`"+regexp.QuoteMeta(name)+"[ `]").Match(manual) {
			t.Errorf("docs/command-line.md does not mention %s", name)
		}
	}
	_, flags, _ := parse(nil)
	flags.VisitAll(func(f *flag.Flag) { check("-"+f.Name, f.Usage) })
	for _, s := range allSubcommands() {
		check(s.name, s.summary)
	}
}
