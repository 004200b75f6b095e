package gpu

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/check/kernel"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// slack is how many bytes after an allocation belong to nothing else.
func slack(a device.Allocation) int {
	switch a.Kind {
	case device.Registered:
		return 0
	case device.Symmetric:
		return symmetric.Gap
	}
	return int(mappedBytes(a.Bytes)) - a.Bytes
}

// watchAccesses has the hooks show (+1), or stop showing (-1), the accesses to an allocation.
func (st *State) watchAccesses(a device.Allocation, delta int) {
	st.native.WatchAccesses(uintptr(a.Base), uintptr(a.Base)+uintptr(a.Bytes+slack(a)), delta)
}

func (st *State) track(a device.Allocation) {
	a.Ordinal = st.ordinal()
	st.gpu.Track(a)
	st.watchAccesses(a, +1)
}

func (st *State) forget(a device.Allocation) bool {
	known := st.gpu.Forget(a.Base)
	if known {
		st.watchAccesses(a, -1)
	}
	return known
}

// touch announces a copy's or a fill's use of memory.
func (st *State) touch(r rows, write bool) {
	for i := 0; st.rank.On.Used.Heard() && i < r.height && r.width > 0; i++ {
		st.rank.On.Used(job.Use{Site: st.rank.Site(), Buffer: datatype.Bytes(r.row(i)), Write: write})
	}
}

func (st *State) accessed(at job.Access) {
	if st.checkAccess(at); at.Flag {
		st.flagged(uintptr(at.Start), int(at.End-at.Start))
	}
}

func (st *State) flagged(address uintptr, size int) {
	if st.self != nil {
		st.self.Flagged(shm.Address(address), size)
	}
}

// checkAccess finds the loads and stores that hardware would fault on, in the host and in kernels that an earlier release has built.
func (st *State) checkAccess(at job.Access) {
	last := shm.Address(uintptr(at.End - 1))
	a, found := st.gpu.Before(last)
	if !found {
		return
	}
	past, running := 1-a.Room(last), st.kernelOn[st.rank.Thread]
	f := &finding.Finding{Kind: finding.Misuse, Check: kernel.BoundsCheck}
	switch {
	case running != nil && past > 0 && past <= slack(a):
		f.Headline = fmt.Sprintf("kernel %s reaches %s past an allocation of %s", running.Name, finding.Count(past, "byte"), finding.Count(a.Bytes, "byte"))
		f.Advice = []string{"If the grid has more threads than there are elements, compare each thread's index with their number."}
	case running == nil && past <= 0 && a.Kind == device.Private:
		f.Headline = st.spell("the host touches device memory from hipMalloc")
		f.Advice = []string{st.spell("Copy it with hipMemcpy, or allocate it with hipMallocManaged or hipHostMalloc.")}
	case running == nil && past <= 0 && a.Kind == device.Symmetric && st.isCUDA:
		f.Headline = "the host touches NVSHMEM's symmetric heap, which is device memory"
		f.Advice = []string{"Copy it with cudaMemcpy."}
	default:
		return
	}
	if r := st.rank; !r.Job.Allowed(f.Check) {
		f.Sides = []finding.Side{r.Job.Side(r.ID, r.SiteAt(at.Name, at.PC), ""), r.Job.Side(r.ID, a.Site, "allocated it")}
		if !r.Job.Passes(f.Check, f.Sides...) {
			f.SayHowToPass()
			r.Fail(f)
		}
	}
}
