package job_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/testkit"
)

// A newCheck follows buffers from the call that takes them to the call that gives them back, as a check
// of their lifetime would. Each Kind keeps attachments of its own.
type newCheck[Kind any] struct{ heard []string }

type taken[Kind any] struct{ by string }

func (c *newCheck[Kind]) listen(r *job.Rank) {
	say := func(format string, args ...any) {
		c.heard = append(c.heard, r.CallName()+": "+fmt.Sprintf(format, args...))
	}
	on := r.Watch()
	on.Used.Listen(func(u job.Use) {
		if u.Nonblocking {
			job.Attached[taken[Kind]](u.Request).by += r.CallName()
		}
	})
	on.Finished.Listen(func(f job.Finish) { say("%d bytes for %s", f.Bytes, job.Attached[taken[Kind]](f.Request).by) })
	on.Abandoned.Listen(func(request *job.Attachments) { say("abandons %s", job.Attached[taken[Kind]](request).by) })
	on.Exposed.Listen(func(m job.Region) { say("exposes %d bytes", m.Size) })
	on.Withdrawn.Listen(func(m job.Region) { say("withdraws %d bytes", m.Size) })
	on.Epoch.Listen(func(e job.Epoch) { say("%s, opens %v", e.Name, e.Opens) })
	on.Issued.Listen(func(t *job.Transfer) { job.Attached[taken[Kind]](&t.Attachments).by += r.CallName() })
	on.Landed.Listen(func(transfer job.Attachments) { say("lands %s", job.Attached[taken[Kind]](&transfer).by) })
	on.Completed.Listen(func(e job.Completion) { say("completes, origin only %v", e.OriginOnly) })
}

func TestTwoListenersEachHearEverything(t *testing.T) {
	want := []string{
		"free: abandons isend", "wait: 3 bytes for irecv",
		"allocate: exposes 16 bytes",
		"lock: lock on rank 0, opens true", "put: lands put",
		"unlock: completes, origin only false", "unlock: lock on rank 0, opens false",
		"free window: withdraws 16 bytes",
	}
	first, second := new(newCheck[int]), new(newCheck[string])
	testkit.RunRanks(t, 2, func(r *job.Rank, me int) {
		if me == 1 {
			first.listen(r)
			second.listen(r)
		}
		call := func(name string, f func() error) {
			r.Enter(name, 0)
			defer r.Leave()
			if err := f(); err != nil {
				r.Fail(err)
			}
		}
		var (
			world         = comm.NewEndpoint(r).World()
			data          = datatype.Bytes([]byte{1, 2, 3})
			send, receive *comm.Request
			w             *rma.Window
		)
		call("irecv", func() (err error) { receive, err = world.Irecv(datatype.Bytes(make([]byte, 8)), 1-me, 0); return err })
		call("isend", func() (err error) { send, err = world.Isend(data, 1-me, 0, comm.Standard); return err })
		call("free", send.Free)
		call("wait", func() error { _, err := receive.Wait(); return err })
		call("allocate", func() (err error) { w, err = rma.Allocate(world, 16, 1, nil); return err })
		call("lock", func() error { return w.Lock(1-me, true, 0) })
		call("put", func() error { return w.Put(data, rma.Target{Rank: 1 - me, Count: 3, Type: data.Type}) })
		call("unlock", func() error { return w.Unlock(1 - me) })
		call("free window", w.Free)
		r.SetState(job.Finalized)
	})
	for _, heard := range [][]string{first.heard, second.heard} {
		if !slices.Equal(heard, want) {
			t.Errorf("a listener heard\n%q, not\n%q", heard, want)
		}
	}
}
