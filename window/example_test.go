//go:build !mpi

package window_test

import (
	"fmt"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/window"
)

func Example() {
	_ = sim.Run(func(world *sim.Comm) {
		win := window.Allocate[int](world, 4)
		defer win.Free()

		win.Fence()
		win.Put([]int{world.Rank() * world.Rank()}, 0, world.Rank())
		win.Fence()
		if world.Rank() == 0 {
			fmt.Println(win.Local())
		}
	}, sim.Ranks(4))
	// Output: [0 1 4 9]
}

// Ranks share out 100 tasks through a counter on rank 0.
func ExampleWindow_FetchAndOp() {
	_ = sim.Run(func(world *sim.Comm) {
		counter := window.Allocate[int](world, 1)
		defer counter.Free()

		done := 0
		counter.LockAll()
		for counter.FetchAndOp(1, 0, 0, sim.Sum) < 100 {
			done++
		}
		counter.UnlockAll()
		if total := sim.AllreduceValue(world, done, sim.Sum); world.Rank() == 0 {
			fmt.Println(total)
		}
	}, sim.Ranks(4))
	// Output: 100
}

func ExampleWindow_Hints() {
	_ = sim.Run(func(world *sim.Comm) {
		hints := info.New()
		_ = hints.Set("accumulate_ordering", "none")
		_ = hints.Set("same_size", "perhaps")
		_ = hints.Set("unknown", "true")
		win := window.Allocate[byte](world, 8, window.WithHints(hints))
		for key, value := range win.Hints().All() {
			fmt.Println(key, value)
		}
	})
	// Output:
	// no_locks false
	// same_size false
	// same_disp_unit false
	// alloc_shared_noncontig false
	// accumulate_ordering none
	// accumulate_ops same_op_no_op
	// mpi_accumulate_granularity 0
	// mpi_memory_alloc_kinds mpi,system
}

func ExampleKey() {
	purpose := window.NewKey(func(value string) { fmt.Println("deleted", value) })
	_ = sim.Run(func(world *sim.Comm) {
		win := window.Allocate[float64](world, 8)
		purpose.Set(win, "halo")
		fmt.Println(purpose.Get(win))
		win.Free()
	})
	// Output:
	// halo true
	// deleted halo
}
