package race

import (
	"math/bits"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A GPU stream is an actor, whichever thread serves it. While a kernel uses memory that other ranks can reach, its
// waves are spread over a few more, the strands. Streams or waves that share an actor hide each other's races.
const (
	streamActors = 32
	maxStrands   = 8
)

// StreamThread is the job.Rank.Thread of a stream.
func StreamThread(stream int) int { return -1 - stream%streamActors*(1+maxStrands) }

// startStream makes the calling thread act as the stream.
func (c *Checker) startStream(stream int) {
	thread := c.rank.Thread
	if thread > 0 { // the hooks go on using its own number
		if former := c.actor(); !former.isDevice {
			c.retired = append(c.retired, former)
		}
	}
	c.rank.Thread = StreamThread(stream)
	if c.actor().isDevice = true; thread > 0 {
		c.byThread[thread] = c.actor()
	}
}

// Strands are those of one launch, numbered by wave. A nil Strands leaves all to the stream's actor.
type Strands struct {
	checker      *Checker
	stream       int // its job.Rank.Thread
	count        int
	actors       [maxStrands]*actor
	begun        Clock
	signalled    Clock // all that waves have made known through memory
	used, active uint  // a bit for each; the second since it last met another
}

// Fork begins a launch on the current stream.
func (c *Checker) Fork(stream int) *Strands {
	if c.regions.Empty() && c.foreign == 0 {
		return nil
	}
	const actorsOfJob = 256 // clocks grow with them
	s := &Strands{checker: c, stream: StreamThread(stream), count: min(max(actorsOfJob/c.rank.Job.Config.Size, 2), maxStrands)}
	s.begun = slices.Clone(c.actor().clock)
	c.actor().tick()
	return s
}

func (s *Strands) thread(n int) int { return s.stream - 1 - n }

func (s *Strands) actor(n int) *actor {
	if c := s.checker; s.used>>n&1 == 0 {
		caller := c.rank.Thread
		c.rank.Thread = s.thread(n)
		a := c.actor()
		a.clock, a.isStrand = a.clock.joined(s.begun), true
		s.actors[n], c.rank.Thread = a, caller
		s.used |= 1 << n
	}
	return s.actors[n]
}

// Enter has the rank act as a wave until Leave, or until it next comes back from the program.
func (s *Strands) Enter(wave int) {
	if s != nil {
		n := wave % s.count
		s.actor(n)
		s.checker.rank.Thread = s.thread(n)
		s.active |= 1 << n
	}
}

// Leave has it act as the stream again.
func (s *Strands) Leave() {
	if s != nil {
		s.checker.rank.Thread = s.stream
	}
}

// publish adds what a strand has done to a clock. Whoever follows that can complete its transfers.
func (s *Strands) publish(n int, to Clock) Clock {
	a := s.actor(n)
	a.handOver()
	to = to.joined(a.clock)
	a.tick()
	return to
}

// Meet is a barrier of consecutive waves.
func (s *Strands) Meet(first, waves int) {
	if s == nil || waves == 1 || s.active == 0 {
		return
	}
	var met uint
	c := s.checker
	c.clock = c.clock[:0]
	for wave := first; wave < first+min(waves, s.count); wave++ {
		met |= 1 << (wave % s.count)
		c.clock = s.publish(wave%s.count, c.clock)
	}
	for rest := met; rest != 0; rest &= rest - 1 {
		a := s.actors[bits.TrailingZeros(rest)]
		a.clock = a.clock.joined(c.clock)
	}
	if met == 1<<s.count-1 {
		s.active = 0
	}
}

// Signal precedes a write that another wave may wait for.
func (s *Strands) Signal(wave int) {
	if s != nil {
		s.signalled = s.publish(wave%s.count, s.signalled)
	}
}

// Hear follows a read of such a write.
func (s *Strands) Hear(wave int) {
	if s != nil && s.signalled != nil {
		a := s.actor(wave % s.count)
		a.clock = a.clock.joined(s.signalled)
		s.active |= 1 << (wave % s.count)
	}
}

// Join ends the launch.
func (s *Strands) Join() {
	if s.Leave(); s != nil {
		stream := s.checker.actor()
		for rest := s.used; rest != 0; rest &= rest - 1 {
			stream.clock = s.publish(bits.TrailingZeros(rest), stream.clock)
		}
	}
}

// A held stream has the transfers that a strand has issued to a queue. A fence or a quiet in another wave
// does nothing for them, until the two have synchronized.
type held struct{ queue, own *stream }

// issuer gives the stream that the current actor's transfers go into.
func (c *Checker) issuer(queue *job.Attachments) *stream {
	s, a := c.streamOf(queue), c.actor()
	if !a.isStrand {
		return s
	}
	i := slices.IndexFunc(a.held, func(h held) bool { return h.queue == s })
	if i < 0 {
		i, a.held = len(a.held), append(a.held, held{s, c.started(&stream{heir: s})})
	}
	return a.held[i].own
}

// eachStream visits those of a queue that the current actor can complete.
func (c *Checker) eachStream(queue *job.Attachments, visit func(*stream)) {
	s := c.streamOf(queue)
	for _, h := range c.actor().held {
		if h.queue == s {
			visit(h.own)
		}
	}
	visit(s)
}

func (a *actor) handOver() {
	for _, h := range a.held {
		from, to := h.own, h.queue
		c, move := from.checker, func(r *record) bool { r.stream = to.id; return true }
		for _, target := range from.targets {
			from.applyFence(target)
			from.update(target, move)
			if i, found := slices.BinarySearch(to.targets, target); !found {
				to.targets = slices.Insert(to.targets, i, target)
			}
		}
		if from.hasBuffers {
			to.hasBuffers = true
			from.update(c.rank.ID, move)
			for i := range c.inFlight {
				if use := &c.inFlight[i]; use.stream == from.id {
					use.stream = to.id
				}
			}
		}
	}
	a.held = a.held[:0]
}

// LearnAll has the current thread follow all that the rank's others have done, for a wait on something unseen.
func (c *Checker) LearnAll() {
	for _, other := range c.actors {
		c.learn(other.clock)
	}
}

// TellHost has the host of a Go program follow what the current stream has done, which it may learn of unseen.
func (c *Checker) TellHost() {
	a := c.actor()
	if host := c.byThread[0]; host != nil {
		host.clock = host.clock.joined(a.clock)
	}
	a.tick()
}
