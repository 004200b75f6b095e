package trace

import "slices"

type epoch struct {
	window int64 // negative for a range that the program has named
	kind   text
}

func (e epoch) isRange() bool { return e.window < 0 }

type openEpoch struct {
	epoch
	began int64 // zero on a free track
}

// A shelf is tracks for what overlaps without nesting, so that each takes the first free one.
type shelf struct {
	name   string
	order  int
	tracks []track
	open   []openEpoch // on each track
}

// epochs lays out one rank's epochs and ranges.
type epochs struct {
	*timeline
	rank            *rankTracks
	windows, ranges shelf
	heads           map[epoch]string
}

func (t *timeline) newEpochs(r *rankTracks) *epochs {
	return &epochs{t, r, shelf{name: "epochs", order: epochOrder}, shelf{name: "ranges", order: streamOrder / 2}, map[epoch]string{}}
}

func (s *epochs) shelfOf(e epoch) *shelf {
	if e.isRange() {
		return &s.ranges
	}
	return &s.windows
}

func (s *epochs) open(e epoch, at int64) {
	on := s.shelfOf(e)
	free := slices.Index(on.open, openEpoch{})
	if free < 0 {
		free = len(on.open)
		on.open, on.tracks = append(on.open, openEpoch{}), append(on.tracks, s.newTrack(s.rank, on.name, on.order+free))
	}
	on.open[free] = openEpoch{e, at}
}

func (s *epochs) close(e epoch, at int64) {
	on := s.shelfOf(e)
	index := slices.IndexFunc(on.open, func(o openEpoch) bool { return o.epoch == e && o.began != 0 })
	if index < 0 {
		return
	}
	s.slice(s.headOf(e), on.tracks[index], on.open[index].began, at).end()
	on.open[index] = openEpoch{}
}

func (s *epochs) headOf(e epoch) string {
	if e.isRange() {
		return head(s.run.texts[e.kind], "range", "X")
	}
	if s.heads[e] == "" {
		name := "epoch: " + s.run.texts[e.kind]
		if window := s.rank.windows[e.window]; window != "" {
			name += ", " + window
		}
		s.heads[e] = head(name, "epoch", "X")
	}
	return s.heads[e]
}

func (s *epochs) closeAll(at int64) {
	for _, o := range slices.Concat(s.windows.open, s.ranges.open) {
		s.close(o.epoch, at)
	}
}
