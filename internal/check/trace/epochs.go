package trace

import "slices"

type epoch struct {
	window int64 // negative for a range that the program has named
	kind   text
}

type openEpoch struct {
	epoch
	began int64 // zero on a free track
}

// epochs lays out one rank's epochs. They overlap without nesting, so each takes the first free track.
type epochs struct {
	*timeline
	rank   *rankTracks
	tracks []openEpoch
	heads  map[epoch]string
	places []track

	ofRanges bool
	ranges   *epochs // which have tracks of their own
}

func (s *epochs) rangeTracks() *epochs {
	if s.ranges == nil {
		s.ranges = &epochs{timeline: s.timeline, rank: s.rank, ofRanges: true}
	}
	return s.ranges
}

func (s *epochs) open(e *event) {
	if e.value < 0 && !s.ofRanges {
		s.rangeTracks().open(e)
		return
	}
	free := slices.Index(s.tracks, openEpoch{})
	if free < 0 {
		free, s.tracks = len(s.tracks), append(s.tracks, openEpoch{})
		if s.ofRanges {
			s.places = append(s.places, s.newTrack(s.rank, "ranges", streamOrder/2+free))
		} else {
			s.places = append(s.places, s.newTrack(s.rank, "epochs", epochOrder+free))
		}
	}
	s.tracks[free] = openEpoch{epoch{e.value, e.text}, e.time}
}

func (s *epochs) close(e epoch, at int64) {
	if e.window < 0 && !s.ofRanges {
		s.rangeTracks().close(e, at)
		return
	}
	index := slices.IndexFunc(s.tracks, func(o openEpoch) bool { return o.epoch == e && o.began != 0 })
	if index < 0 {
		return
	}
	s.slice(s.headOf(e), s.places[index], s.tracks[index].began, at).end()
	s.tracks[index] = openEpoch{}
}

func (s *epochs) headOf(e epoch) string {
	if s.ofRanges {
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
	for _, o := range s.tracks {
		s.close(o.epoch, at)
	}
	if s.ranges != nil {
		s.ranges.closeAll(at)
	}
}
