// Callback waits on a channel for a thread of C's, which Go's runtime knows nothing of.
package main

// void call_later(void);
import "C"

import (
	"log"

	"github.com/simrun-hpc/simrun/sim"
)

var called = make(chan struct{})

//export calledBack
func calledBack() { close(called) }

func main() {
	C.call_later()
	if err := sim.Run(func(*sim.Comm) { <-called }); err != nil {
		log.Fatal(err)
	}
}
