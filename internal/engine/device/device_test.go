package device_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/goface"
	et "github.com/simrun-hpc/simrun/internal/testkit/enginetest"
)

func onDevice(t interface{ Fatal(...any) }, body func(d *device.Device)) {
	et.Run(t, 1, et.Plain, func(r *goface.Rank, _ *comm.Comm) {
		body(et.Must(device.New(r.Rank, func(act func()) { r.Go(act) })))
	})
}

// A task is work on a stream, which first awaits the event after an earlier task unless Awaits is its own number or more.
type task struct{ Stream, Awaits int }

// The streams: the null one, two that block, and one that does not.
const null, nonblocking = 0, 3

func mustFollow(tasks []task, earlier, later int) bool {
	a, b := tasks[earlier].Stream, tasks[later].Stream
	return a == b || tasks[later].Awaits == earlier || min(a, b) == null && max(a, b) != nonblocking
}

func TestWorkRunsInTheOrderOfStreamsAndEvents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tasks := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) task {
			return task{rapid.IntRange(null, nonblocking).Draw(t, "stream"), rapid.IntRange(0, 20).Draw(t, "awaits")}
		}), 2, 15).Draw(t, "tasks")
		onDevice(t, func(d *device.Device) {
			streams, call := []*device.Stream{d.Null, d.NewStream(true), d.NewStream(true), d.NewStream(false)}, device.Call{Name: "task"}
			var events []device.Event
			done := make([]bool, len(tasks))
			for number, task := range tasks {
				stream := streams[task.Stream]
				if task.Awaits < number {
					stream.Await(call, events[task.Awaits])
				}
				stream.Enqueue(call, func() {
					for earlier := range number {
						et.Equal(fmt.Sprint("task ", number, " overtakes ", earlier), mustFollow(tasks, earlier, number) && !done[earlier], false)
					}
					done[number] = true
				})
				events = append(events, stream.Record(call))
			}
			events[len(tasks)/2].Synchronize()
			et.Equal("the task before an event", done[len(tasks)/2], true)
			d.Synchronize()
			et.Equal("a task is left", slices.Contains(done, false), false)
		})
	})
}

func TestAllocationsAreFoundAndCounted(t *testing.T) {
	const slots, slotBytes = 8, 4
	rapid.Check(t, func(t *rapid.T) {
		toggled := rapid.SliceOf(rapid.IntRange(0, slots-1)).Draw(t, "slots")
		onDevice(t, func(d *device.Device) {
			memory, tracked := make([]byte, slots*slotBytes), map[int]device.Allocation{}
			for number, slot := range toggled {
				base := unsafe.Pointer(&memory[slot*slotBytes])
				_, known := tracked[slot]
				et.Equal("forgotten", d.Forget(base), known)
				if delete(tracked, slot); !known {
					tracked[slot] = device.Allocation{Base: base, Bytes: 1 + number%slotBytes, Kind: []device.Kind{device.Private, device.Pinned}[slot%2]}
					d.Track(tracked[slot])
				}
			}
			free := device.MemoryBytes
			for i := range memory {
				want := tracked[i/slotBytes]
				got, found := d.Find(unsafe.Pointer(&memory[i]))
				et.Equal(fmt.Sprint("byte ", i, " is found"), found && got.Base == want.Base, i%slotBytes < want.Bytes)
				if found && want.Kind == device.Private {
					free--
				}
			}
			et.Equal("free bytes", d.FreeBytes(), free)
			et.Equal("one byte too many", errors.Is(d.Fits(int(free)+1), device.ErrNoMemory) && d.Fits(int(free)) == nil, true)
		})
	})
}

func TestShapesPastTheLimitsAreRefused(t *testing.T) {
	dim := func(x, y int) device.Dim { return device.Dim{X: x, Y: y, Z: 1} }
	onDevice(t, func(d *device.Device) {
		d.ResidentBlocks = 4
		for shape, want := range map[device.Shape]error{
			{Grid: dim(1<<22-1, 9), Block: dim(1024, 1), SharedBytes: 64 << 10}: nil,
			{Grid: dim(1<<22, 1), Block: dim(1024, 1)}:                          device.ErrShape,
			{Grid: dim(1, 0), Block: dim(1, 1)}:                                 device.ErrShape,
			{Grid: dim(1, 1), Block: dim(32, 33)}:                               device.ErrShape,
			{Grid: dim(1, 1), Block: dim(1, 1), SharedBytes: 64<<10 + 1}:        device.ErrShared,
			{Grid: dim(2, 2), Block: dim(1, 1), Cooperative: true}:              nil,
			{Grid: dim(5, 1), Block: dim(1, 1), Cooperative: true}:              device.ErrTooLarge,
		} {
			et.Equal(fmt.Sprint(shape, " gives ", want), errors.Is(d.Check(shape), want), true)
		}
	})
}
