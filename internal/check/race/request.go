package race

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A request is what takes effect when the program sees that one of the engine's is done.
type request struct {
	stream   *stream
	acquired Clock
	site     job.Site
	written  []datatype.Buffer
	transfer *job.Transfer
}

// A BufferAccess is a call's access to the first Size bytes of a buffer.
type BufferAccess struct {
	Site   job.Site
	Buffer datatype.Buffer
	Size   int
	Write  bool
}

func (c *Checker) access(a BufferAccess) {
	c.touchBuffer(a.Site, a.Buffer, a.Size, a.Write)
	c.BufferAccessed.Announce(a)
}

func (c *Checker) used(u job.Use) {
	whole := BufferAccess{u.Site, u.Buffer, u.Buffer.Size(), u.Write}
	if !u.Nonblocking && (!u.Write || u.Request == nil) {
		c.access(whole)
		return
	}
	q := job.Attached[request](u.Request)
	if u.Write {
		q.site, q.written = u.Site, append(q.written, u.Buffer)
	}
	if u.Nonblocking {
		if q.stream == nil {
			q.stream = c.started(new(stream))
		}
		// A receive writes only after its message has ordered it, so it is compared when it is finished.
		q.stream.beginUse(c.rank.Site(), u.Buffer, u.Write, !u.Write, 0)
	}
	if !u.Write {
		c.BufferAccessed.Announce(whole)
	}
}

func (c *Checker) matched(m job.Match) {
	m.Sync.Lock.Lock()
	defer m.Sync.Lock.Unlock()
	job.Attached[request](m.Request).acquired = slices.Clone(c.contents(m.Sync))
}

func (c *Checker) finished(f job.Finish) {
	q := job.Attached[request](f.Request)
	c.learn(q.acquired)
	if q.stream != nil {
		q.stream.complete(0, false)
	}
	for _, b := range q.written {
		size := b.Size()
		if f.Receive {
			size = f.Bytes
		}
		c.access(BufferAccess{q.site, b, size, true})
	}
	if q.transfer != nil {
		c.streamOf(q.transfer.Queue).completeOne(q.transfer)
	}
}

func abandoned(attached *job.Attachments) {
	if q := job.Attached[request](attached); q.stream != nil {
		q.stream.abandon()
	}
}
