// Gpu takes a dot product over all PEs. Each block sums its part in shared memory, and adds that to PE 0's
// total from inside the kernel.
//
//	simrun -pes 4 ./examples/gpu
package main

import (
	"fmt"
	"log"

	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
)

const blocks, threads = 8, 64

func main() {
	if err := sim.Run(dotProduct); err != nil {
		log.Fatal(err)
	}
}

func dotProduct(world *sim.Comm) {
	p := pe.Start(world)
	total := pe.New[int](p)
	values := make([]int, blocks*threads)
	for i := range values {
		values[i] = p.Me()*len(values) + i + 1
	}
	onDevice, err := pe.DeviceAlloc[int](p.GPU(), len(values))
	if err != nil {
		log.Panic(err)
	}

	stream := p.GPU().NewStream()
	pe.CopyToDevice(stream, onDevice, values)
	stream.Launch(pe.Dim{X: blocks}, pe.Dim{X: threads}, func(t *pe.Thread) {
		partial, i := pe.BlockShared[int](t, threads), t.Index().X
		value := onDevice.In(t)[t.Global()]
		partial[i] = value * value
		for half := threads / 2; half > 0; half /= 2 {
			t.Barrier()
			if i < half {
				partial[i] += partial[i+half]
			}
		}
		if i == 0 {
			pe.Add(t, total, partial[0], 0)
		}
	})
	stream.Synchronize()
	p.Barrier()

	if n := p.Size() * len(values); p.Me() == 0 {
		if want := n * (n + 1) * (2*n + 1) / 6; *total != want {
			log.Panicf("got %d, want %d", *total, want)
		}
		fmt.Println("ok")
	}
}
