// Pipeline passes a block from PE to PE through the symmetric heap. Each adds its own number to it.
//
//	simrun -pes 8 ./examples/pipeline
package main

import (
	"fmt"
	"log"

	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
)

func main() {
	if err := sim.Run(pipeline); err != nil {
		log.Fatal(err)
	}
}

func pipeline(world *sim.Comm) {
	p := pe.Start(world)
	block, arrived := pe.Alloc[int](p, 100), pe.New[uint64](p)

	if p.Me() > 0 {
		pe.Wait(p, arrived, pe.Equal, 1)
	}
	for i := range block {
		block[i] += p.Me()
	}
	if next := p.Me() + 1; next < p.Size() {
		pe.PutSignal(p, block, block, pe.Signal{Word: arrived, Value: 1}, next)
		return
	}

	if got, want := block[len(block)-1], p.Size()*(p.Size()-1)/2; got != want {
		log.Panicf("got %d, want %d", got, want)
	}
	fmt.Println("ok")
}
