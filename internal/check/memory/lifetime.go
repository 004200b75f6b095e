package memory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
)

const lifetimeCheck, windowCheck = "lifetime", "window-memory"

// A fate is how a lender has ended.
type fate int

const (
	givenBack fate = iota
	temporaryEnded
	functionReturned
	blockLeft
)

// A lease is the claim of an open operation, or of a window, on an object.
type lease struct {
	lender *lender
	site   job.Site
	number int
	window bool
	queue  queueLeases // of a transfer, with its key
	key    queueKey
}

// A lender is an object that has leases.
type lender struct {
	object
	key    uintptr
	leases map[*lease]bool
	activation
}

// An activation is one run of a function.
type activation struct {
	root          uintptr // the outermost frame, which tells threads and coroutines apart
	top           uintptr
	returnsTo     uintptr
	returnAddress uintptr // of the call that it was making
}

type leases struct {
	lenders map[uintptr]*lender
	onStack []*lender
	made    int
	windows map[span][]*lease
	latest  []*lease // that the last transfer has added
}

type span struct {
	start uintptr
	size  int
}

type requestLeases []*lease

// queueLeases has one for all like transfers, so that their number costs nothing.
type queueLeases map[queueKey]map[*lender]*lease

type queueKey struct {
	target  job.ID
	written bool
}

func (c *checker) listenForLifetimes(on *job.Events) {
	c.lenders, c.windows = map[uintptr]*lender{}, map[span][]*lease{}
	on.Resumed.Listen(func(string) { c.noticeEnds() })
	on.Used.Listen(c.used)
	on.Finished.Listen(func(f job.Finish) { c.releaseRequest(f.Request) })
	on.Abandoned.Listen(c.releaseRequest)
	on.Requested.Listen(c.requested)
	on.Completed.Listen(func(e job.Completion) {
		c.releaseQueue(e.Queue, func(k queueKey) bool { return e.Target == 0 || k.target == e.Target })
	})
	// After a fence, the program can learn from the target that a put has been read.
	on.Fenced.Listen(func(queue *job.Attachments) { c.releaseQueue(queue, func(k queueKey) bool { return !k.written }) })
	on.Overlooked.Listen(func(queue *job.Attachments) { c.releaseQueue(queue, func(queueKey) bool { return true }) })
	on.Exposed.Listen(c.exposed)
	on.Withdrawn.Listen(c.withdrawn)
	on.Deallocated.Listen(func(a job.Allocation) {
		if l := c.lenders[addressOf(a.Base)]; l != nil {
			c.end(l, givenBack, "was freed", func() finding.Side { return c.rank.Side("frees it") })
		}
	})
}

// lenderOf gives nil for an object that lasts, or whose end cannot be seen.
func (c *checker) lenderOf(o object, address uintptr) *lender {
	key, onStack := cmp.Or(o.start, address), o.storage == local || o.storage == unnamed
	if !onStack && o.storage != heap && o.storage != allocated {
		return nil
	}
	if l := c.lenders[key]; l != nil {
		return l
	}
	var run activation
	if onStack {
		s := c.program.Stack()
		run = activation{s.Bottoms[len(s.Bottoms)-1], s.Bottoms[o.frame+1], s.ReturnAddresses[o.frame+1], s.ReturnAddresses[o.frame]}
	}
	if o.storage == unnamed { // all that one call lends of it ends together, as the elements of an automatic array do
		if i := slices.IndexFunc(c.onStack, func(l *lender) bool { return l.storage == unnamed && l.activation == run }); i >= 0 {
			return c.onStack[i]
		}
	}
	l := &lender{object: o, key: key, leases: map[*lease]bool{}, activation: run}
	if c.lenders[key] = l; onStack {
		c.onStack = append(c.onStack, l)
	} else if o.storage == heap {
		c.program.Block(o.start, +1)
	}
	return l
}

// eachLender visits those of a buffer, of which a datatype may name several.
func (c *checker) eachLender(b datatype.Buffer, o object, visit func(*lender)) {
	const maxLenders = 16
	if l := c.lenderOf(o, firstByte(b)); l != nil {
		visit(l)
	}
	if _, highest := b.Span(); !b.Type.Scattered() || o.holds(addressOf(b.Base)+uintptr(highest)-1) {
		return
	}
	seen := 0
	for offset := range b.Runs() {
		if start := addressOf(b.Base) + uintptr(offset); !o.holds(start) {
			o = c.objectAt(start)
			if l := c.lenderOf(o, start); l != nil {
				visit(l)
			}
		}
		if seen++; seen == maxLenders {
			return
		}
	}
}

func (c *checker) lend(l *lender) *lease {
	c.made++
	made := &lease{lender: l, site: c.rank.Site(), number: c.made}
	l.leases[made] = true
	return made
}

func (c *checker) release(done *lease) {
	l := done.lender
	if alike := done.queue[done.key]; alike[l] == done {
		delete(alike, l)
	}
	if delete(l.leases, done); len(l.leases) == 0 && c.lenders[l.key] == l {
		if c.forget(l); l.storage == heap {
			c.program.Block(l.start, -1)
		}
	}
}

func (c *checker) forget(l *lender) {
	if delete(c.lenders, l.key); l.top != 0 {
		c.onStack = slices.DeleteFunc(c.onStack, func(other *lender) bool { return other == l })
	}
}

func (c *checker) used(u job.Use) {
	if !u.Nonblocking || u.Buffer.Size() == 0 {
		return
	}
	o := c.objectAt(firstByte(u.Buffer))
	if o.storage == freed { // since a persistent request was made
		c.reportFreed(o)
	}
	c.eachLender(u.Buffer, o, func(l *lender) {
		if held := job.Attached[requestLeases](u.Request); len(*held) == 0 || (*held)[len(*held)-1].lender != l {
			*held = append(*held, c.lend(l))
		}
	})
}

func (c *checker) releaseRequest(request *job.Attachments) {
	if len(c.lenders) > 0 {
		for _, done := range *job.Attached[requestLeases](request) {
			c.release(done)
		}
	}
}

func (c *checker) lendToQueue(t *job.Transfer, b datatype.Buffer, o object, written bool) {
	held := job.Attached[queueLeases](t.Queue)
	if *held == nil {
		*held = queueLeases{}
	}
	key := queueKey{t.Place.Owner, written}
	c.eachLender(b, o, func(l *lender) {
		if (*held)[key] == nil {
			(*held)[key] = map[*lender]*lease{}
		}
		if alike := (*held)[key]; alike[l] == nil {
			made := c.lend(l)
			made.queue, made.key, alike[l], c.latest = *held, key, made, append(c.latest, made)
		}
	})
}

// requested lets the request end a transfer's leases too. A flush still does.
func (c *checker) requested(t *job.Transfer) {
	request := job.Attached[requestLeases](t.Request)
	*request = append(*request, c.latest...)
}

func (c *checker) releaseQueue(queue *job.Attachments, due func(queueKey) bool) {
	held := *job.Attached[queueLeases](queue)
	for key, alike := range held {
		if !due(key) {
			continue
		}
		for _, done := range alike {
			c.release(done)
		}
		delete(held, key)
	}
}

func (c *checker) exposed(r job.Region) {
	start := addressOf(r.Base)
	if o := c.objectAt(start); r.Size > 0 && o.storage != allocated {
		if l := c.lenderOf(o, start); l != nil {
			made := c.lend(l)
			made.window = true
			c.windows[span{start, r.Size}] = append(c.windows[span{start, r.Size}], made)
		}
	}
}

func (c *checker) withdrawn(r job.Region) {
	key := span{addressOf(r.Base), r.Size}
	if held := c.windows[key]; len(held) > 0 {
		c.release(held[0])
		if c.windows[key] = held[1:]; len(held) == 1 {
			delete(c.windows, key)
		}
	}
}

// noticeEnds looks for lenders that have ended since the last call.
func (c *checker) noticeEnds() {
	if len(c.lenders) == 0 {
		return
	}
	for f, taken := c.program.TakeFree(); taken; f, taken = c.program.TakeFree() {
		if l := c.lenders[f.block.start]; l != nil {
			c.endBlock(l, f)
		}
	}
	if len(c.onStack) == 0 {
		return
	}
	stack := c.program.Stack()
	for i := len(c.onStack) - 1; i >= 0 && len(stack.Bottoms) > 0; i-- {
		if l := c.onStack[i]; l.root == stack.Bottoms[len(stack.Bottoms)-1] {
			c.checkFrame(l, stack)
		}
	}
}

func (c *checker) endBlock(l *lender, f *Free) {
	r, callers := c.rank, f.callers[:max(f.depth, 1)]
	how := "freed"
	if f.resized {
		how = "reallocated"
	}
	site := r.SiteAt(how+" by", callers...)
	c.loseWindows(l, site)
	ended := givenBack
	if how = "was " + how; c.isTemporary(f) {
		ended, how = temporaryEnded, "is a compiler's temporary, which "+how
	}
	c.end(l, ended, how, func() finding.Side { return r.Job.Side(r.ID, site, "") })
}

// loseWindows leaves it to the face to judge a window whose memory is gone, since that knows the epochs.
func (c *checker) loseWindows(l *lender, site job.Site) {
	held := len(l.leases)
	if maps.DeleteFunc(l.leases, func(e *lease, _ bool) bool { return e.window }); len(l.leases) < held {
		c.rank.On.Lost.Announce(job.Free{Site: site, Start: uint64(l.start), End: uint64(l.end)})
	}
}

// isTemporary knows the copy of a Fortran argument by the statement that both makes and frees it.
func (c *checker) isTemporary(f *Free) bool {
	maker, freer := c.codeAt(f.block.caller), c.codeAt(f.callers[0])
	if freer.Function == nil || !freer.Fortran {
		return false
	}
	if maker.Function != freer.Function {
		return strings.Contains(maker.path, "libgfortran")
	}
	// An automatic array is made and freed at one line too, but that comes before the first statement.
	line := maker.LineAt(maker.offset)
	return line == freer.LineAt(freer.offset) && !slices.ContainsFunc(maker.Variables, func(v *source.Variable) bool {
		return v.Scope == &maker.Scope && v.Type.Kind == source.Array && v.Type.Size == 0 && !v.Parameter && v.Name != "" && line <= v.Line
	})
}

func (c *checker) checkFrame(l *lender, stack Stack) {
	then := c.codeAt(l.returnAddress)
	frame := slices.Index(stack.Bottoms, l.top) - 1
	if frame < 0 || stack.ReturnAddresses[frame+1] != l.returnsTo {
		if l.storage == unnamed && c.isStackTemporary(then) {
			c.endTemporary(l)
		} else {
			c.endVariable(l, then, 0)
		}
		return
	}
	now := c.codeAt(stack.ReturnAddresses[frame])
	if now.Function == nil || now.Function != then.Function || !now.OwnCalls || now.offset == then.offset {
		return
	}
	if l.storage == unnamed && c.isStackTemporary(then) && c.statementAt(stack.ReturnAddresses[frame]) != c.statementAt(l.returnAddress) {
		c.endTemporary(l)
	} else if len(l.owners) > 0 && !slices.ContainsFunc(l.owners, func(v placed) bool { return v.Returned || v.Scope.Holds(now.offset) }) {
		c.endVariable(l, then, now.offset)
	}
}

// isStackTemporary is for memory in a frame that no variable has. An automatic array is like that too.
func (c *checker) isStackTemporary(in code) bool {
	return in.Function != nil && in.Fortran && len(in.Variables) > 0 && !in.Automatic
}

// statementAt is the line of a frame's own function, and not of one that was inlined there, whose arguments are still alive.
func (c *checker) statementAt(returnAddress uintptr) string {
	inlined := source.Frames(c.rank.Face.Locate(returnAddress))
	return finding.Where(inlined[max(len(inlined)-1, 0):])
}

func (c *checker) endTemporary(l *lender) {
	r := c.rank
	c.end(l, temporaryEnded, "is a compiler's temporary, which ended with its statement", func() finding.Side {
		return r.Job.Side(r.ID, r.SiteAt("made by", l.returnAddress), "")
	})
}

// endVariable takes the return address at which the frame now is, if it is still there.
func (c *checker) endVariable(l *lender, in code, now uint64) {
	var left *source.Scope
	if in.Function != nil {
		left = &in.Scope
	}
	if len(l.owners) > 0 {
		for left = l.owners[0].Scope; left.Block && !left.Outer.Holds(now); {
			left = left.Outer
		}
	}
	ended, how := functionReturned, "is a variable of a function that has returned"
	if left != nil && left.Block {
		ended, how = blockLeft, "is a variable of a block that has been left"
		c.loseWindows(l, c.rank.SiteAt("its block has ended before", c.rank.CallPC()))
	}
	if l.name != "" {
		how = l.String() + " " + how
	}
	r := c.rank
	c.end(l, ended, how, func() finding.Side {
		if left == nil {
			return r.Job.Side(r.ID, r.SiteAt("returns to", l.returnsTo), "")
		}
		what := left.Function + " returns"
		if left.Block {
			what = "the block ends"
		}
		return finding.Side{Who: r.Job.Name(r.ID), What: what, Where: in.LastLine(left)}
	})
}

// end reports the oldest of a lender's leases.
func (c *checker) end(l *lender, ended fate, how string, ending func() finding.Side) {
	c.forget(l)
	var first *lease
	for held := range l.leases {
		if first == nil || held.number < first.number {
			first = held
		}
	}
	if first == nil {
		return
	}
	r, check := c.rank, lifetimeCheck
	if first.window {
		check = windowCheck
	}
	report := r.Survivable
	if first.queue != nil && !first.key.written && ended == blockLeft { // common, and harmless until the slot is used again
		report = r.Warn
	}
	report(check, func() error {
		call, _ := r.Job.Unresolved(first.site)
		headline, advice := call+"'s buffer "+how+" before the operation was complete", "Keep the buffer until the wait, flush, fence or quiet that completes it has returned."
		if ended == functionReturned || ended == blockLeft {
			headline = call + "'s buffer " + how + ", but the operation is not complete"
		}
		if first.window {
			headline, advice = "the memory of a window "+how, "Memory must stay allocated until its window is freed, or it is detached."
		}
		if ended == temporaryEnded {
			advice = "The compiler copies an expression, and an array section with gaps that goes where a contiguous one is wanted. Pass a contiguous variable."
		}
		return &finding.Finding{Kind: finding.Misuse, Headline: headline, Sides: []finding.Side{r.Job.Side(r.ID, first.site, ""), ending()}, Advice: []string{advice}}
	})
}

func (c *checker) reportFreed(o object) {
	r := c.rank
	r.Survivable(lifetimeCheck, func() error {
		return fault.New(fault.Buffer, "the buffer is in %s that was freed", &o).With(r.Job.Side(r.ID, r.SiteAt("freed by", o.caller), "")).
			Advise("A pointer does not survive free, realloc or the growth of its vector. A persistent request keeps the one that it was made with.")
	})
}
