//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// BenchmarkLaunch times the whole command, beside the start of one process that does nothing.
func BenchmarkLaunch(b *testing.B) {
	program := rankProgram(b)
	measure := func(name string, command func(*testing.B) *exec.Cmd) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := command(b).Run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	measure("bare", func(*testing.B) *exec.Cmd { return exec.Command("true") })
	for _, ranks := range []int{1, 8, 64, 1024} {
		measure(fmt.Sprint("ranks=", ranks), func(b *testing.B) *exec.Cmd {
			return testkit.Command(b, "-pes", fmt.Sprint(ranks), program, "hello")
		})
	}
}
