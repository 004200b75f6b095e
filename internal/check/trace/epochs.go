package trace

import "slices"

type epoch struct {
	window int64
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
}

func (s *epochs) open(e *event) {
	free := slices.Index(s.tracks, openEpoch{})
	if free < 0 {
		free, s.tracks = len(s.tracks), append(s.tracks, openEpoch{})
		s.rank.epochs = append(s.rank.epochs, s.newTrack(s.rank, "epochs", epochOrder+free))
	}
	s.tracks[free] = openEpoch{epoch{e.value, e.text}, e.time}
}

func (s *epochs) close(e epoch, at int64) {
	index := slices.IndexFunc(s.tracks, func(o openEpoch) bool { return o.epoch == e && o.began != 0 })
	if index < 0 {
		return
	}
	if s.heads[e] == "" {
		name := "epoch: " + s.run.texts[e.kind]
		if window := s.rank.windows[e.window]; window != "" {
			name += ", " + window
		}
		s.heads[e] = head(name, "epoch", "X")
	}
	s.slice(s.heads[e], s.rank.epochs[index], s.tracks[index].began, at).end()
	s.tracks[index] = openEpoch{}
}

func (s *epochs) closeAll(at int64) {
	for _, o := range s.tracks {
		s.close(o.epoch, at)
	}
}
