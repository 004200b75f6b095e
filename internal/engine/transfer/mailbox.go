package transfer

import (
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// The kernel takes microseconds for each run of bytes that it copies to another process. So a short write whose
// target is about to synchronize waits in the target's mailbox, and that rank applies it as it next advances.
// Any other transfer to the rank empties the mailbox first, and so finds the memory as if nothing had waited.

const (
	mailboxSize = 256 << 10
	mostMailed  = 32 << 10 // with its spans
	// The sender delivers after this long, for a target that spins on its memory and makes no call.
	longestInMailbox = 200 * time.Millisecond
)

// A mailbox holds letters up to the offset in its rank's job.Mail.
type mailbox struct {
	mutex   shm.Mutex
	first   int  // the offset of the oldest that is not yet applied
	watched bool // some sender's timer is running
	_       [40]byte
	letters [mailboxSize - 64]byte
}

// A letter is followed by its spans, and then by its data.
type letter struct {
	spans, size int32
	reduce      uint32 // 0 for a put
	element     datatype.Code
	lock        shm.Offset
	sender      job.ID
	site        job.Site
}

func (l *letter) length() int {
	return shm.SizeOf[letter](1) + shm.SizeOf[shm.Span](int(l.spans)) + (int(l.size)+7)&^7
}

func (l *letter) contents() (spans []shm.Span, data []byte) {
	start := unsafe.Add(unsafe.Pointer(l), unsafe.Sizeof(*l))
	return unsafe.Slice((*shm.Span)(start), l.spans), unsafe.Slice((*byte)(unsafe.Add(start, shm.SizeOf[shm.Span](int(l.spans)))), l.size)
}

// OpenMailbox is for a rank that exposes private memory, and lasts as long as the rank.
func OpenMailbox(r *job.Rank) {
	mail := r.Job.Mail(r.ID)
	if !r.Job.Config.Processes || r.Job.Strict() || mail.Box.Load() != 0 {
		return
	}
	at := r.AllocRaw(mailboxSize)
	box := shm.At[mailbox](r.Job.Segment, at)
	box.mutex, box.first, box.watched = shm.Mutex{}, 0, false
	own := new(courier)
	r.DeliverMail = func() {
		if err := own.deliverInCall(r, r.ID); err != nil {
			r.Fail(err)
		}
	}
	mail.Box.Store(int64(at))
}

// mail reports whether the target's mailbox has taken a write.
func (q *Queue) mail(op *Op, t target) bool {
	j, owner := q.rank.Job, op.Place.Owner
	mail, size := j.Mail(owner), op.Origin.Size()
	if mail.Box.Load() == 0 || size == 0 || size > mostMailed || op.Kind == Update && op.Type.Element() == nil {
		return false
	}
	spans := q.spansOf(op, t, size)
	header := letter{spans: int32(len(spans)), size: int32(size), sender: q.rank.ID, site: q.rank.Site()}
	if op.Kind == Update {
		header.reduce, header.element = op.Reduce.Code(), op.Type.Element().Code()
		header.lock, _ = j.Segment.Find(unsafe.Pointer(op.Lock), 0)
	}
	box := shm.At[mailbox](j.Segment, shm.Offset(mail.Box.Load()))
	box.mutex.Lock()
	defer box.mutex.Unlock()
	end := int(mail.End.Load())
	if header.length() > min(mostMailed, len(box.letters)-end) {
		return false
	}
	l := (*letter)(unsafe.Pointer(&box.letters[end]))
	*l = header
	itsSpans, itsData := l.contents()
	copy(itsSpans, spans)
	op.Origin.Pack(itsData)
	mail.End.Publish(int64(end + l.length()))
	if !box.watched {
		box.watched = true
		deliverLater(q.rank, owner, box)
	}
	return true
}

func deliverLater(r *job.Rank, owner job.ID, box *mailbox) {
	j := r.Job
	r.RunLater(owner, longestInMailbox, func() {
		box.mutex.Lock()
		box.watched = false
		box.mutex.Unlock()
		_, _ = new(courier).deliver(j, owner, j.Door(owner)) // the letter stays, for a rank's call to report
	})
}

// A courier applies letters. Its fields are scratch space.
type courier struct {
	spans []shm.Span
	value []byte
}

// deliverInCall empties a rank's mailbox, and names the call whose letter cannot be applied.
func (c *courier) deliverInCall(r *job.Rank, owner job.ID) error {
	var door *shm.Door
	if owner != r.ID {
		door = r.Job.Door(owner)
	}
	if stuck, err := c.deliver(r.Job, owner, door); err != nil {
		return fault.Of(r.Accessed(owner, err)).With(r.Job.Side(stuck.sender, stuck.site, "writes to it"))
	}
	return nil
}

// deliver goes through the owner's door, which is nil for this process. It needs no rank.
func (c *courier) deliver(j *job.Job, owner job.ID, door *shm.Door) (stuck *letter, err error) {
	mail := j.Mail(owner)
	box := shm.At[mailbox](j.Segment, shm.Offset(mail.Box.Load()))
	box.mutex.Lock()
	defer box.mutex.Unlock()
	for end := int(mail.End.Load()); box.first < end; {
		l := (*letter)(unsafe.Pointer(&box.letters[box.first]))
		if err := c.apply(j.Segment, l, door); err != nil {
			return l, err
		}
		box.first += l.length()
	}
	box.first = 0
	mail.End.Publish(0)
	return nil, nil
}

func (c *courier) apply(segment *shm.Segment, l *letter, door *shm.Door) error {
	spans, data := l.contents()
	if l.reduce != 0 {
		lock := shm.At[shm.Mutex](segment, l.lock)
		lock.Lock()
		defer lock.Unlock()
		c.value, c.spans = append(c.value[:0], data...), append(c.spans[:0], spans...)
		if err := segment.Read(door, c.value, c.spans); err != nil {
			return err
		}
		reduce.ByCode(l.reduce).Fold(data, c.value, datatype.ByCode(l.element))
		data = c.value
	}
	c.spans = append(c.spans[:0], spans...)
	return segment.Write(door, data, c.spans)
}
