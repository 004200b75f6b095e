package gpu

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// checker is nil unless the job looks for races.
var checker *race.Checker

// kernelOn gives the kernel that each of the hooks' threads is running.
var kernelOn = map[int]*device.Kernel{}

func startChecking() {
	if checker = race.Of(rank); checker != nil {
		bridge.Device = memoryWatch{}
	}
}

// symmetricGap is the room that the heap leaves after each allocation.
const symmetricGap = 64

// slack is how many bytes after an allocation belong to nothing else.
func slack(a device.Allocation) int {
	switch a.Kind {
	case device.Registered:
		return 0
	case device.Symmetric:
		return symmetricGap
	}
	return int(mappedBytes(a.Bytes)) - a.Bytes
}

// watchAccesses has the hooks show (+1), or stop showing (-1), the accesses to an allocation that can be wrong.
func watchAccesses(a device.Allocation, delta int) {
	if checker == nil || checker.Filter == nil || a.Kind == device.Registered {
		return
	}
	start, end := uintptr(a.Base), uintptr(a.Base)+uintptr(a.Bytes)
	if a.Kind != device.Private {
		start = end - 1
	}
	checker.Filter(start, end+uintptr(slack(a)), delta)
}

func track(a device.Allocation) {
	gpu.Track(a)
	watchAccesses(a, +1)
}

func forget(a device.Allocation) bool {
	known := gpu.Forget(a.Base)
	if known {
		watchAccesses(a, -1)
	}
	return known
}

// touch shows the checker a copy's or a fill's use of memory.
func touch(r rows, write bool) {
	for i := 0; checker != nil && i < r.height && r.width > 0; i++ {
		checker.Touch(rank.Site(), datatype.Bytes(r.row(i)), r.width, write)
	}
}

// memoryWatch finds the loads and stores that hardware would fault on, or that it would let corrupt memory.
type memoryWatch struct{}

func (w memoryWatch) Flagged(pc uintptr, at race.Range) {
	w.Accessed(pc, "access", at)
	if self != nil {
		self.Flagged(shm.Address(uintptr(at.Start)), int(at.End-at.Start))
	}
}

func (memoryWatch) Accessed(pc uintptr, name string, at race.Range) {
	last := shm.Address(uintptr(at.End - 1))
	a, found := gpu.Before(last)
	if !found {
		return
	}
	past, kernel := 1-a.Room(last), kernelOn[rank.Thread]
	f := &finding.Finding{Kind: finding.Misuse, Check: "device-memory"}
	switch {
	case kernel != nil && past > 0 && past <= slack(a):
		f.Headline = fmt.Sprintf("kernel %s reaches %s past an allocation of %s", kernel.Name, finding.Count(past, "byte"), finding.Count(a.Bytes, "byte"))
		f.Advice = []string{"If the grid has more threads than there are elements, compare each thread's index with their number."}
	case kernel == nil && past <= 0 && a.Kind == device.Private:
		f.Headline = "the host touches device memory from hipMalloc"
		f.Advice = []string{"Copy it with hipMemcpy, or allocate it with hipMallocManaged or hipHostMalloc."}
	default:
		return
	}
	if !rank.Job.Allowed(f.Check) {
		f.Sides = []finding.Side{rank.Job.Side(rank.ID, rank.SiteAt(name, pc), ""), rank.Job.Side(rank.ID, a.Site, "allocated it")}
		rank.Fail(f)
	}
}
