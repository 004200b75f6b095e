package race

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// around copies the spans that are nearest to some bytes of a list.
func around(list []span, bytes span) []span {
	const eachWay = 16
	i := after(list, bytes.start)
	return slices.Clone(list[max(0, i-eachWay):min(len(list), i+eachWay)])
}

// clash lays a race out for drawing. Bytes count from base, or without one from the first that is touched.
func clash(memory string, base uint64, shared span, first, second []span) *finding.Clash {
	if base == 0 {
		base = min(first[0].start, second[0].start)
	}
	from := func(s span) finding.Range {
		return finding.Range{Start: int64(max(s.start, base) - base), End: int64(s.end - base)}
	}
	c := &finding.Clash{Memory: memory, Shared: from(shared)}
	for side, spans := range [2][]span{first, second} {
		for _, s := range spans {
			if s.end > base {
				c.Touched[side] = append(c.Touched[side], from(s))
			}
		}
	}
	return c
}
