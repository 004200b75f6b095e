package main

import (
	"fmt"
	"os"

	"github.com/simrun-hpc/simrun/internal/launch"
)

// progress rewrites the last line of a terminal.
func progress(text string) {
	if launch.IsTerminal(os.Stderr) {
		fmt.Fprintf(os.Stderr, "\r\033[K%s", text)
	}
}
