package shmem

import (
	"testing"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/shm"
)

func TestPEsOfOneProcessAreApart(t *testing.T) {
	const size, worldTeam = 3, 1
	var firstContexts [size]int
	testkit.RunRanks(t, size, func(r *job.Rank, me int) {
		st, ofC := NewState(bridge.NewRank(r)), new(shared)
		serve := func(operation int, a arguments) int {
			a.function, a.shared, a.team, a.ctx = &function{elementCode: datatype.Int64.Code()}, ofC, worldTeam, defaultContext
			return int(st.Serve(operation, 0, (*bridge.Args)(unsafe.Pointer(&a))))
		}
		expect := func(what string, got, want int) {
			if got != want {
				t.Errorf("PE %d: %s is %d, want %d", me, what, got, want)
			}
		}
		serve(doInitialize, arguments{requested: me})
		expect("its number", serve(doMyPE, arguments{}), me)

		var level int32
		word := shm.Address(uintptr(serve(doAllocate, arguments{nelems: 1, size: 8})))
		serve(doCreateContext, arguments{newCtx: unsafe.Pointer(&firstContexts[me])})
		serve(doPutValue, arguments{dest: word, value: unsafe.Pointer(new(100 + me)), pe: (me + 1) % size})
		serve(doBarrier, arguments{})
		serve(doQueryThread, arguments{provided: unsafe.Pointer(&level)})
		expect("what was put", *(*int)(word), 100+(me+size-1)%size)
		expect("its thread level", int(level), me)
		expect("the handle of its first context", firstContexts[me], firstContexts[0])
		serve(doFinalize, arguments{})
	})
}
