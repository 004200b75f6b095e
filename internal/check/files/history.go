package files

import (
	"hash/crc32"
	"hash/fnv"
	"iter"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// What is past these limits is forgotten, the oldest first.
const (
	maxFiles       = 256
	maxAccesses    = 4096 // of a file
	maxSpans       = 1 << 21
	maxSpansOfEach = 1 << 16
)

type span struct{ start, end int }

type access struct {
	hull            span
	rank            job.ID
	site            job.Site
	opening         int64
	moment, flushed job.Moment
	at              shm.Offset // of its spans, if it has several
	count           int
	sum             uint32
	write, atomic   bool
}

// A history is the latest accesses to one file, through any handles.
type history struct {
	lock         shm.Mutex
	handles      shm.Word
	key          uint64
	opened       int64
	ring         shm.Offset
	first, count int
	spans        int
}

type table struct {
	lock      shm.Mutex
	openings  int64
	histories [maxFiles]history
}

// open finds a file's history, or takes that of the file which was opened longest ago and is closed.
func (c *checker) open(f job.File) *history {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(f.Path))
	t, key := job.Shared[table](c.rank, job.RootFiles), hash.Sum64()
	t.lock.Lock()
	defer t.lock.Unlock()
	var h *history
	for i := range t.histories {
		if other := &t.histories[i]; other.key == key {
			h = other
			break
		} else if other.handles.Load() == 0 && (h == nil || other.opened < h.opened) {
			h = other
		}
	}
	if h == nil {
		return nil
	}
	if h.ring == 0 {
		h.ring = c.rank.AllocRaw(shm.SizeOf[access](maxAccesses))
	}
	// An empty file may be a new one in the place of the old. Its size is asked last, since another rank may have just written and closed it.
	for isNew := h.key != key || h.handles.Load() == 0 && f.IsEmpty(); isNew && h.count > 0; {
		h.dropOldest(c.segment)
	}
	t.openings++
	h.key, h.opened = key, t.openings
	h.handles.Add(1)
	return h
}

func (h *history) all(s *shm.Segment) iter.Seq[*access] {
	return func(yield func(*access) bool) {
		ring := shm.Slice[access](s, h.ring, maxAccesses)
		for i := range h.count {
			if !yield(&ring[(h.first+i)%maxAccesses]) {
				return
			}
		}
	}
}

func (h *history) add(s *shm.Segment, a access) {
	for h.count == maxAccesses || h.spans+a.count > maxSpans {
		h.dropOldest(s)
	}
	shm.Slice[access](s, h.ring, maxAccesses)[(h.first+h.count)%maxAccesses] = a
	h.count, h.spans = h.count+1, h.spans+a.count
}

func (h *history) dropOldest(s *shm.Segment) {
	a := &shm.Slice[access](s, h.ring, maxAccesses)[h.first]
	if a.at != 0 {
		s.Free(a.at, shm.SizeOf[span](a.count))
	}
	h.first, h.count, h.spans = (h.first+1)%maxAccesses, h.count-1, h.spans-a.count
}

func (c *checker) store(a *access, spans []span) {
	if a.count = len(spans); a.count > 1 {
		a.at = c.rank.AllocRaw(shm.SizeOf[span](a.count))
		copy(a.spans(c.segment), spans)
	}
}

func (a *access) spans(s *shm.Segment) []span {
	if a.at == 0 {
		return []span{a.hull}
	}
	return shm.Slice[span](s, a.at, a.count)
}

// spansOf joins the runs that touch. A view's runs never start before those that they follow.
func spansOf(runs iter.Seq2[int, int]) (spans []span, hull span) {
	for start, length := range runs {
		if last := len(spans) - 1; last >= 0 && start >= spans[last].start && start <= spans[last].end {
			spans[last].end = max(spans[last].end, start+length)
		} else if len(spans) == maxSpansOfEach {
			break
		} else if length > 0 {
			spans = append(spans, span{start, start + length})
		}
	}
	if len(spans) > 0 {
		hull = span{spans[0].start, spans[len(spans)-1].end}
	}
	return spans, hull
}

func firstShared(a, b []span) (shared span, found bool) {
	for len(a) > 0 && len(b) > 0 {
		if shared = (span{max(a[0].start, b[0].start), min(a[0].end, b[0].end)}); shared.start < shared.end {
			return shared, true
		}
		if a[0].end <= b[0].end {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return span{}, false
}

// checksum is the same in every process.
func checksum(b datatype.Buffer) (sum uint32) {
	for offset, length := range b.Runs() {
		sum = crc32.Update(sum, crc32.IEEETable, unsafe.Slice((*byte)(unsafe.Add(b.Base, offset)), length))
	}
	return sum
}
