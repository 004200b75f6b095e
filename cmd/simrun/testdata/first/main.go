// Rank 0 takes two messages in either order, in each of two jobs. With an argument it exits if rank 2's comes first.
package main

import (
	"log"
	"os"

	"github.com/simrun-hpc/simrun/sim"
)

func main() {
	for range 2 {
		if err := sim.Run(gather); err != nil {
			log.Fatal(err)
		}
	}
}

func gather(world *sim.Comm) {
	if world.Rank() > 0 {
		sim.Send(world, []int{0}, 0, 0)
		return
	}
	if sim.Recv(world, []int{0}, sim.AnySource, 0).Source == 2 && len(os.Args) > 1 {
		os.Exit(5)
	}
	sim.Recv(world, []int{0}, sim.AnySource, 0)
}
