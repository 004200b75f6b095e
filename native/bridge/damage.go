package bridge

import (
	"fmt"
	"os"
)

// exitIfDamaged is deferred by code that reports a panic. Reporting reads the job's shared memory, so
// a second panic means that this memory is past use.
func exitIfDamaged() {
	if recover() != nil {
		fmt.Fprintln(os.Stderr, "simrun: error: the job's shared memory has been overwritten")
		os.Exit(1)
	}
}
