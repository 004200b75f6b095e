package kernel

import (
	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// forwarding shows the race checker what it needs: accesses to memory that other ranks or open requests use, and flags.
type forwarding struct {
	strands    *race.Strands
	launchSite job.Site
	pending    []*site // with ranges, all of one wave
	from       *block
	wave       int

	lastKnown    job.Moment // the latest of the host's that an access has been seen to follow
	spareThreads []thread
}

// strandOf numbers the waves of the whole grid.
func (l *Launch) strandOf(b *block, thread int) int {
	if l.strands == nil {
		return 0
	}
	grid := l.kernel.Grid
	return (b.index.X+grid.X*(b.index.Y+grid.Y*b.index.Z))*l.wavesOfBlock() + l.waveOf(thread)
}

func (l *Launch) laneOf(b *block, thread int) race.Lane {
	return race.Lane{Kernel: l.launchSite, Block: b.index, BlockSize: l.kernel.Block, Thread: thread}
}

func bytesOf(a *Action) race.Range {
	return race.Range{Start: uint64(a.Address), End: uint64(a.Address) + uint64(a.Size)}
}

func (l *Launch) forward(b *block, s *site, a *Action) {
	number, bytes := int(a.Thread), bytesOf(a)
	if wave := l.waveOf(number); b != l.from || wave != l.wave {
		l.flush()
		l.from, l.wave = b, wave
	}
	if len(s.ranges) == 0 {
		l.pending, s.ranges, s.lane = append(l.pending, s), append(s.ranges, bytes), l.laneOf(b, number)
		return
	}
	last, lane := &s.ranges[len(s.ranges)-1], &s.lane
	if lane.Each == 0 && number != lane.Thread {
		lane.Each = last.End - last.Start
	}
	if lane.Each > 0 && (last.End != bytes.Start || lane.Thread+int((bytes.Start-last.Start)/lane.Each) != number) {
		lane.Several = true
	}
	if bytes.Start <= last.End && bytes.End >= last.Start {
		last.Start, last.End = min(last.Start, bytes.Start), max(last.End, bytes.End)
	} else {
		s.ranges = append(s.ranges, bytes)
	}
}

func (l *Launch) flush() {
	for _, s := range l.pending {
		l.strands.Enter(l.strandOf(l.from, s.lane.Thread))
		l.races.SetLane(s.lane)
		l.races.PlainAt(l.name(s), s.act.writes(), s.ranges)
		l.races.SetLane(race.Lane{})
		s.ranges = s.ranges[:0]
	}
	l.pending = l.pending[:0]
}

// announce precedes a strong write.
func (l *Launch) announce(b *block, s *site, a *Action) {
	if a.Marks&overheard == 0 || s.scope < Device {
		return
	}
	l.flush()
	l.strands.Enter(l.strandOf(b, int(a.Thread)))
	l.announcing = true
	l.rank.On.KeyReleased.Announce(uint64(a.Address))
	l.announcing = false
	l.races.ReleaseShared(bytesOf(a), true)
}

// overhear follows a strong read.
func (l *Launch) overhear(b *block, a *Action) {
	if a.Marks.scope() < Device || a.Marks&overheard == 0 {
		return
	}
	l.flush()
	l.strands.Enter(l.strandOf(b, int(a.Thread)))
	l.rank.On.KeyAcquired.Announce(uint64(a.Address))
	if l.strands != nil {
		l.races.AcquireShared(bytesOf(a), true)
		l.Flagged(a.Address, int(a.Size))
	}
}
