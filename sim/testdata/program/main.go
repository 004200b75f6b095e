// Program does what its argument says, in the second of two jobs.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"time"

	"github.com/simrun-hpc/simrun/sim"
)

func main() {
	for _, body := range []func(*sim.Comm){first, second} {
		if err := sim.Run(body); err != nil {
			log.Fatal(err)
		}
	}
}

func first(world *sim.Comm) {
	if world.Rank() == 0 {
		fmt.Println("ranks:", world.Size())
	}
}

func second(world *sim.Comm) {
	switch os.Args[1] {
	case "nodes":
		if last := sim.AllreduceValue(world, world.Node(), sim.Max); world.Rank() == 0 {
			fmt.Println("nodes:", last+1)
		}
	case "spawn":
		spawn(world)
	case "panic":
		panic("boom")
	case "deadlock":
		sim.Recv(world, []int{0}, sim.AnySource, 0)
	case "hang":
		select {}
	case "channel":
		never := make(chan int)
		if world.Rank() == 0 {
			go func() { <-never }()
			<-never
		}
		world.Barrier()
	case "timer":
		var slept sync.WaitGroup
		slept.Add(1)
		time.AfterFunc(2*time.Second, slept.Done)
		if slept.Wait(); world.Rank() == 0 {
			<-time.After(time.Second)
		}
		world.Barrier()
	case "input":
		read := make(chan int)
		go func() { _, _ = io.ReadAll(os.Stdin); close(read) }()
		<-read
	}
}

func spawn(world *sim.Comm) {
	if parent := world.Parent(); parent != nil {
		sim.AllreduceValue(parent, 1, sim.Sum)
		return
	}
	children, err := world.Spawn(2, 0)
	if err != nil {
		world.Abort(9)
	}
	if count := sim.AllreduceValue(children, 0, sim.Sum); world.Rank() == 0 {
		fmt.Println("children:", count)
	}
}
