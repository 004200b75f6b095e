// Ring has each rank put its number into the next rank's window, and check what it got.
//
//	simrun -pes 8 ./examples/ring
package main

import (
	"fmt"
	"log"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/window"
)

func main() {
	if err := sim.Run(ring); err != nil {
		log.Fatal(err)
	}
}

func ring(world *sim.Comm) {
	rank, size := world.Rank(), world.Size()
	win := window.Allocate[int](world, 1)
	defer win.Free()

	win.Fence()
	win.Put([]int{rank}, (rank+1)%size, 0)
	win.Fence()

	if got, want := win.Local()[0], (rank+size-1)%size; got != want {
		log.Panicf("got %d, want %d", got, want)
	}
	world.Barrier()
	if rank == 0 {
		fmt.Println("ok")
	}
}
