package main

import "github.com/simrun-hpc/simrun/sim"

func receive(world *sim.Comm) {
	sim.Recv(world, make([]int32, 1), 1-world.Rank(), 0) // receive
}

func main() {
	_ = sim.Run(func(world *sim.Comm) {
		receive(world) // caller
	})
}
