package loop

import (
	"encoding/binary"
	"hash/maphash"
	"os"
)

// without cuts a range out of others, and keeps their order.
func without(ranges []Range, cut Range) (rest []Range) {
	for _, r := range ranges {
		if below := (Range{r.Start, min(r.End, cut.Start)}); below.Start < below.End {
			rest = append(rest, below)
		}
		if above := (Range{max(r.Start, cut.End), r.End}); above.Start < above.End {
			rest = append(rest, above)
		}
	}
	return rest
}

// memory reads the process through the kernel, so that nothing faults. Once it has failed, its hashes mean nothing.
type memory struct {
	bytes, pages *os.File
	hashSeed     maphash.Seed
	budget       int
	failed       bool
	data, table  []byte
}

const (
	chunk     = 64 << 10
	entrySize = 8       // of a page in the page map
	touched   = 3 << 62 // it is present or swapped out
)

func (m *memory) open(seed maphash.Seed, budget int) bool {
	*m = memory{hashSeed: seed, budget: budget, data: make([]byte, chunk), table: make([]byte, chunk)}
	m.bytes, _ = os.Open("/proc/self/mem")
	if m.pages, _ = os.Open("/proc/self/pagemap"); m.bytes == nil || m.pages == nil {
		m.close()
		return false
	}
	return true
}

func (m *memory) close() { _, _ = m.bytes.Close(), m.pages.Close() }

func (m *memory) read(file *os.File, into []byte, at uintptr) []byte {
	if m.budget -= len(into); m.budget < 0 || m.failed {
		m.failed = true
	} else if _, err := file.ReadAt(into, int64(at)); err != nil {
		m.failed = true
	}
	return into
}

func (m *memory) hash(r Range) (sum uint64) {
	for at := r.Start; at < r.End && !m.failed; at += chunk {
		part := maphash.Bytes(m.hashSeed, m.read(m.bytes, m.data[:min(chunk, r.End-at)], at))
		sum += maphash.Comparable(m.hashSeed, [2]uint64{uint64(at), part})
	}
	return sum
}

// hashTouched passes over the pages that the process has never used.
func (m *memory) hashTouched(ranges []Range) (sum uint64) {
	size := uintptr(os.Getpagesize())
	for _, r := range ranges {
		run := Range{r.Start, r.Start}
		for page, end := r.Start/size, (r.End+size-1)/size; page < end && !m.failed; {
			for table := m.read(m.pages, m.table[:min(chunk, (end-page)*entrySize)], page*entrySize); len(table) > 0; table = table[entrySize:] {
				page++
				if next := min(page*size, r.End); binary.NativeEndian.Uint64(table)&touched != 0 {
					run.End = next
				} else {
					sum, run = sum+m.hash(run), Range{next, next}
				}
			}
		}
		sum += m.hash(run)
	}
	return sum
}
