//go:build !mpi

package pe_test

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

func TestMisuseIsNamedWithItsLine(t *testing.T) {
	for want, wrong := range map[string]func(p *pe.PE, cells []int){
		"destination that is not symmetric": func(p *pe.PE, cells []int) { pe.Put(p, make([]int, 4), cells, 0) },
		"destination has 1 elements":        func(p *pe.PE, cells []int) { pe.Put(p, cells[3:], cells, 0) },
		"runs past its allocation":          func(p *pe.PE, cells []int) { pe.Get(p, make([]int, 5), unsafe.Slice(&cells[0], 5), 0) },
		"do not hold 3 with a stride of 2":  func(p *pe.PE, cells []int) { pe.PutStrided(p, cells, cells, 2, 1, 3, 0) },
		"names PE 2":                        func(p *pe.PE, cells []int) { pe.Add(p, &cells[0], 1, 2) },
		"names PE -1":                       func(p *pe.PE, cells []int) { pe.Remote(p, cells, -1) },
		"ask the symmetric heap for differ": func(p *pe.PE, _ []int) { pe.Alloc[int](p, 1+p.Me()) },
		"holds a pointer":                   func(p *pe.PE, _ []int) { pe.New[string](p) },
		"must not be negative":              func(p *pe.PE, _ []int) { pe.Alloc[int](p, -1) },
		"into an allocation, not its start": func(p *pe.PE, cells []int) { pe.Free(p, cells[1:]) },
		"does not hold":                     func(p *pe.PE, _ []int) { p.NewLock().Unlock() },
		"has no 3 PEs":                      func(p *pe.PE, _ []int) { p.World().Split(0, 1, 3) },
		"with start 1, stride 1":            func(p *pe.PE, _ []int) { p.World().Split(p.Me(), 1, 1) },
		"which is predefined":               func(p *pe.PE, _ []int) { p.World().Destroy() },
		"overlap in part":                   func(p *pe.PE, cells []int) { pe.Reduce(p.World(), cells[1:], cells[:2], sim.Sum) },
		"into a destination of 4":           func(p *pe.PE, cells []int) { pe.Collect(p.World(), cells, cells[:3]) },
		"must be a predefined one":          func(p *pe.PE, cells []int) { pe.Update(p, &cells[0], sim.Op{}, 1, 0) },
		"to be == 1 (it is 0)":              func(p *pe.PE, cells []int) { pe.Wait(p, &cells[0], pe.Equal, 1) },
		"already freed": func(p *pe.PE, cells []int) {
			pe.Free(p, cells)
			pe.Alloc[int](p, 4)
			pe.GetValue(p, &cells[1], 0)
		},
		"context that was destroyed": func(p *pe.PE, cells []int) {
			context := p.World().NewContext()
			context.Destroy()
			pe.Store(context, &cells[0], 1, 0)
		},
		"team that was destroyed": func(p *pe.PE, _ []int) {
			team := p.World().Split(0, 1, 2)
			team.Destroy()
			team.Sync()
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			err := simtest.Try(t, 2, func(_ *simtest.T, world *sim.Comm) {
				p := pe.Start(world)
				wrong(p, pe.Alloc[int](p, 4))
			})
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "misuse_test.go:") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestHostileSchedulesShowMissingOrder(t *testing.T) {
	for name, send := range map[string]func(p *pe.PE, data []int, flag *uint64){
		"no fence": func(p *pe.PE, data []int, flag *uint64) {
			pe.PutValue(p, &data[0], 1, 1)
			pe.Store(p, flag, 1, 1)
		},
		"quiet on another context": func(p *pe.PE, data []int, flag *uint64) {
			pe.PutValue(p.World().NewContext(), &data[0], 1, 1)
			p.Quiet()
			pe.Store(p, flag, 1, 1)
		},
		"signal of another put": func(p *pe.PE, data []int, flag *uint64) {
			pe.PutValue(p, &data[0], 1, 1)
			pe.PutSignal(p, data[1:], []int{1}, pe.Signal{Word: flag, Value: 1}, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			err := simtest.Try(t, 2, func(_ *simtest.T, world *sim.Comm) {
				p := pe.Start(world)
				data, flag := pe.Alloc[int](p, 2), pe.New[uint64](p)
				if p.Me() == 0 {
					send(p, data, flag)
					pe.Wait(p, flag, pe.Equal, 1)
					return
				}
				if pe.Wait(p, flag, pe.Equal, 1); data[0] != 1 {
					panic("the flag came first")
				}
				pe.Store(p, flag, 1, 0)
			}, simtest.Explore(100))
			if err == nil || !strings.Contains(err.Error(), "the flag came first") {
				t.Errorf("got %v", err)
			}
		})
	}
}
