// Endings runs a job, and then ends as its argument says.
package main

// #include <stdlib.h>
import "C"

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
)

var rank int

func run(body func(*sim.Comm), options ...sim.Option) {
	if err := sim.Run(body, options...); err != nil {
		log.Fatal(err)
	}
}

func first(world *sim.Comm) {
	rank = world.Rank()
	var blocked unix.Sigset_t
	if err := unix.PthreadSigmask(unix.SIG_BLOCK, nil, &blocked); err != nil || blocked.Val[0]>>(unix.SIGURG-1)&1 == 0 {
		panic("Go's preemption can interrupt the library")
	}
}

func main() {
	if os.Args[1] == "child" {
		return
	}
	run(first)
	switch os.Args[1] {
	case "late output", "late failure":
		late()
	case "exit through C": // as under the race detector
		C.exit(0)
	case "one job fewer":
		if rank == 1 {
			run(first)
		}
	case "timeout":
		run(second, sim.Timeout(100*time.Millisecond))
	default:
		run(second)
	}
}

func late() {
	run(first)
	if rank == 1 {
		if err := exec.Command(os.Args[0], "child").Run(); err != nil {
			log.Fatal(err)
		}
		time.Sleep(100 * time.Millisecond)
		fmt.Println("the last rank's output")
	}
	if os.Args[1] == "late failure" {
		os.Exit(3)
	}
}

func second(world *sim.Comm) {
	switch name := os.Args[1]; {
	case name == "panic in an operation":
		sim.AllreduceValue(world, 1, sim.OpFunc(func(a, b int) int {
			panic("boom") // <- panic in an operation
		}))
	case name == "gpu":
		pe.Start(world).GPU() // <- gpu
	case name == "truncation" && rank == 1:
		sim.Recv(world, []int{0}, 0, 0) // <- truncation
	case name == "truncation":
		sim.Send(world, []int{1, 2}, 1, 0)
	case name == "nil pointer" && rank == 1:
		var nowhere *int
		*nowhere = 1 // <- nil pointer
	case name == "exit" && rank == 1:
		os.Exit(5)
	case name == "fatal signal" && rank == 1:
		_ = unix.Kill(os.Getpid(), unix.SIGQUIT)
	case name == "exit with 0" && rank == 1:
		os.Exit(0)
	}
	sim.Recv(world, []int{0}, sim.AnySource, 1) // <- timeout
}
