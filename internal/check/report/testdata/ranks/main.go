// The first argument chooses how the run goes.
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/window"
)

func main() {
	runs := 1
	if os.Args[1] == "twice" {
		runs = 2
	}
	for range runs {
		if err := sim.Run(rank); err != nil {
			log.Fatal(err)
		}
	}
}

func rank(world *sim.Comm) {
	rank, size := world.Rank(), world.Size()
	next, below := (rank+1)%size, (rank+int(math.Sqrt(float64(size))))%size
	win := window.Allocate[int64](world, 16, window.Named("halo"))
	edge := make([]int64, 8)
	win.Fence()
	win.Put(edge, next, 0)
	win.Put(edge[:2], below, 8)
	win.Fence()
	sim.Sendrecv(world, edge[:1], size-1-rank, edge[1:2], size-1-rank, 0)
	sim.Bcast(world, edge, 0)
	world.Barrier()

	switch os.Args[1] {
	case "deadlock":
		sim.Recv(world, edge, next, 7) // <- cycle
	case "race":
		win.Put(edge, 0, 0) // <- race
		win.Fence()
	case "warn":
		if rank == 0 {
			sim.Send(world, edge, 1, 9) // <- leftover
		}
	case "uneven":
		if rank == 1 {
			time.Sleep(300 * time.Millisecond)
		}
		for i := 0; rank == 5 && i < 20_000_000; i++ {
			edge[0] += int64(math.Sqrt(float64(i)))
		}
	case "exit":
		if rank == 1 {
			time.Sleep(200 * time.Millisecond)
			fmt.Fprintln(os.Stderr, "rank 1 gives up")
			os.Exit(5)
		}
	case "spawn":
		if parent := world.Parent(); parent != nil {
			sim.Send(parent, edge, 0, 0)
		} else if children, _ := world.Spawn(1, 0); rank == 0 {
			sim.Recv(children, edge, 0, 0)
		}
	}
	world.Barrier()
	win.Free()
}
