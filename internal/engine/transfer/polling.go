package transfer

import (
	"bytes"
	"fmt"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A loop that polls fetches at most this many bytes at a time.
const mostPolled = 1024

// tellInquiry sorts an operation of a rank that may be polling. One that fetches may yet change its target as it lands.
func (q *Queue) tellInquiry(op *Op) {
	if !op.fetches() || op.Result.Size() > mostPolled {
		q.rank.Acted()
		return
	}
	from := op.Place
	from.Address += uintptr(op.Displacement)
	q.rank.Fetched(from, func() job.Reason {
		return job.Reason{Detail: fmt.Sprintf("from %s, in %s", q.rank.Job.Name(from.Owner), q.memory())}
	})
}

func (q *Queue) tellIfChanged(before, after []byte) {
	if !bytes.Equal(before, after) {
		q.altered = true
		q.rank.Acted()
	}
}
