package kernel

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A read is of unset memory if it finds the pattern, and no write to its bytes is known. Either alone could mislead: a
// program may compute the pattern, and other PEs and libraries write unseen.

// filledAtOnce bounds the memory that an allocation takes before it is used.
const filledAtOnce = 64 << 20

// Fill marks new memory as unset.
func Fill(a device.Allocation) {
	words := unsafe.Slice((*uint32)(a.Base), (min(a.Bytes, filledAtOnce)+3)/4)
	for i := range words {
		words[i] = Pattern
	}
}

// An unsetRead is reported when its block ends, unless the value turns out only to have been copied.
type unsetRead struct {
	party
	region       *region
	offset, size uintptr
}

// metPattern takes an access that has loaded or stored the pattern.
func (l *Launch) metPattern(now *access, a *Action) {
	const mostReads = 2 * device.MaxThreadsPerBlock
	b, s := now.block, now.site
	if s.act == Store || s.act == VolatileStore {
		if b.excuseUnset(int(a.Thread)) {
			s.shadow.pages[now.offset>>pageShift].hasCopies = true
		}
		return
	}
	if !s.region.beginsUnset() || now.isSet && !s.shadow.pages[now.offset>>pageShift].hasCopies {
		return
	}
	read := unsetRead{party{s, b, int(a.Thread)}, s.region, a.Address - s.start, uintptr(a.Size)}
	if s.act.isAtomic() {
		l.fileUnset(read)
	} else if len(b.unset) < mostReads {
		b.unset = append(b.unset, read)
	}
}

// Copied follows a copy within the device's memory, which leaves unset what was unset.
func (c *Checker) Copied(to, from []byte) {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(to)))
	source, target := c.regionAt(uintptr(unsafe.Pointer(unsafe.SliceData(from)))), c.regionAt(start)
	if source == nil || target == nil || !source.beginsUnset() || !target.beginsUnset() {
		return
	}
	twice := binary.NativeEndian.AppendUint64(nil, uint64(Pattern)<<32|uint64(Pattern)) // which no program computes by chance
	for offset := start - target.Start; len(to) > 0; {
		size := min(len(to), int(pageSize-offset%pageSize))
		if p := target.shadow.pages[offset>>pageShift]; p != nil && bytes.Contains(to[:size], twice) {
			p.hasCopies = true
		}
		to, offset = to[size:], offset+uintptr(size)
	}
}

func (r *region) beginsUnset() bool {
	return r.kind == shared || r.kind == allocated && r.allocation.Kind.OnDevice()
}

// excuseUnset is for a thread that has stored the pattern, and reports whether that was a copy. If the thread has
// read none, another lane may have handed it over.
func (b *block) excuseUnset(thread int) bool {
	before := len(b.unset)
	if b.unset = slices.DeleteFunc(b.unset, func(r unsetRead) bool { return r.thread == thread }); len(b.unset) < before {
		b.copier = thread + 1
	} else if b.copier != thread+1 {
		b.unset = slices.DeleteFunc(b.unset, func(r unsetRead) bool { return b.launch.waveOf(r.thread) == b.launch.waveOf(thread) })
	}
	return len(b.unset) < before || b.copier == thread+1
}

func (l *Launch) reportUnset(b *block) {
	for _, read := range b.unset {
		l.fileUnset(read)
	}
	b.unset = nil
}

// fileUnset lets the job go on, since a race may be the cause.
func (l *Launch) fileUnset(read unsetRead) {
	pair := [2]*site{read.site}
	if l.reported[pair] || l.rank.Job.Allowed(finding.UnsetCheck) {
		return
	}
	l.reported[pair] = true
	l.rank.FailSoon(finding.UnsetCheck, l.name(read.site), func() error {
		f := &finding.Finding{
			Kind: finding.Misuse, Headline: "kernel " + l.kernel.Name + " reads " + l.describe(read.region, read.offset, read.party) + ", which nobody has set",
			Sides:  append([]finding.Side{l.side(read.party, read.region, read.offset, read.size)}, l.background(read.region, read.party)...),
			Advice: []string{"Shared memory holds anything when a block starts. Clear it, and call __syncthreads, before it is used."},
		}
		if !read.region.isShared() {
			f.Advice = []string{l.program.Spell("New device memory holds anything. Clear it with hipMemset, or copy to it, before it is used.")}
		}
		return f
	})
}

// Waited is for a call that has found the pattern in a flag, and has taken that for a signal.
func (c *Checker) Waited(flag unsafe.Pointer, at job.Site) {
	if by, r := c.callers[c.rank.Thread], c.regionAt(uintptr(flag)); by != nil && r != nil {
		by.block.launch.fileUnset(unsetRead{party{c.siteWith(siteKey{where: uint64(at), host: byThread}), by.block, by.thread}, r, uintptr(flag) - r.Start, 4})
	}
}
