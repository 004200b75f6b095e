//go:build !mpi

package sim_test

import (
	"errors"
	"fmt"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/topology"
)

func Example() {
	err := sim.Run(func(world *sim.Comm) {
		total := sim.AllreduceValue(world, world.Rank(), sim.Sum)
		if world.Rank() == 0 {
			fmt.Println(total)
		}
	}, sim.Ranks(8))
	fmt.Println(err)
	// Output:
	// 28
	// <nil>
}

func ExampleRun_deadlock() {
	err := sim.Run(func(world *sim.Comm) {
		sim.Recv(world, make([]int, 1), 1-world.Rank(), 0)
	}, sim.Ranks(2))
	if failure, ok := errors.AsType[*sim.Error](err); ok {
		fmt.Println(failure.Kind, failure.Status)
	}
	// Output: deadlock 66
}

func ExampleSend() {
	type particle struct {
		ID       int32
		Position [2]float64
	}
	_ = sim.Run(func(world *sim.Comm) {
		if world.Rank() == 0 {
			sim.Send(world, []particle{{7, [2]float64{0.5, 1}}}, 1, 0)
		} else {
			particles, status := sim.RecvNew[particle](world, sim.AnySource, sim.AnyTag)
			fmt.Println(particles, "from", status.Source)
		}
	}, sim.Ranks(2))
	// Output: [{7 [0.5 1]}] from 0
}

func ExampleOpFunc() {
	type best struct{ Score, Rank int }
	highest := sim.OpFunc(func(a, b best) best {
		if b.Score > a.Score {
			return b
		}
		return a
	})
	_ = sim.Run(func(world *sim.Comm) {
		winner := sim.AllreduceValue(world, best{world.Rank() * 7 % 5, world.Rank()}, highest)
		if world.Rank() == 0 {
			fmt.Printf("%+v\n", winner)
		}
	}, sim.Ranks(4))
	// Output: {Score:4 Rank:2}
}

func ExampleComm_WithTopology() {
	_ = sim.Run(func(world *sim.Comm) {
		dims, _ := topology.Dims(world.Size(), []int{0, 0})
		shape, _ := topology.NewCart(dims, []bool{true, true})
		grid := world.WithTopology(shape)

		around := make([]int, 4)
		sim.NeighborAllgather(grid, []int{grid.Rank()}, around)
		if grid.Rank() == 4 {
			fmt.Println(around)
		}
	}, sim.Ranks(9))
	// Output: [1 7 3 5]
}

func ExampleComm_Spawn() {
	_ = sim.Run(func(world *sim.Comm) {
		if parent := world.Parent(); parent != nil {
			sim.Gather(parent, []int{10 * world.Rank()}, nil, 0)
			return
		}
		workers, err := world.Spawn(3, 0)
		if err != nil {
			fmt.Println(err)
			return
		}
		results := make([]int, workers.RemoteSize())
		sim.Gather(workers, nil, results, sim.Root)
		fmt.Println(results)
	})
	// Output: [0 10 20]
}
