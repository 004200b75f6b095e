//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A cell is what one system gave for one row.
type cell struct {
	samples []float64
	absent  string // why there are none
}

func (s *session) cell(on *system, f figure) cell {
	e := s.find(on, f)
	switch {
	case e == nil:
		return cell{absent: "–"}
	case len(e.samples[f.name]) > 0:
		return cell{samples: e.samples[f.name]}
	case e.stopped:
		return cell{absent: "stopped"}
	case e.failure != nil:
		return cell{absent: "failed"}
	}
	return cell{absent: "not printed"}
}

func (s *session) ours(r row) cell {
	c := s.cell(s.own, r.ours)
	c.samples = slices.Clone(c.samples)
	for i := range c.samples {
		c.samples[i] /= cmp.Or(r.each, 1)
	}
	if r.over.given() {
		base := s.cell(s.own, r.over)
		c = cell{c.samples[:min(len(c.samples), len(base.samples))], cmp.Or(c.absent, base.absent)}
		for i := range c.samples {
			c.samples[i] /= base.samples[i]
		}
	}
	return c
}

// lead is the best peer's median over ours. There is none unless both have a figure.
func (s *session) lead(r row) (ratio float64, best *system) {
	ours := s.ours(r)
	for _, peer := range s.peers {
		if c := s.cell(peer, r.peers); len(c.samples) > 0 && len(ours.samples) > 0 {
			if this := c.median() / ours.median(); best == nil || this < ratio {
				ratio, best = this, peer
			}
		}
	}
	return ratio, best
}

func (c cell) median() float64 {
	sorted := slices.Sorted(slices.Values(c.samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// format gives the median, and half the range as a share of it.
func (c cell) format(u unit) string {
	if len(c.samples) == 0 {
		return c.absent
	}
	median := c.median()
	if len(c.samples) == 1 || median == 0 {
		return u.format(median)
	}
	return fmt.Sprintf("%s ±%.0f%%", u.format(median), 50*(slices.Max(c.samples)-slices.Min(c.samples))/median)
}

func (u unit) format(value float64) string {
	switch u {
	case nanoseconds:
		return scaled(value, 1000, "ns", "µs", "ms", "s")
	case bytes:
		return scaled(value, 1024, "B", "KiB", "MiB", "GiB")
	case times:
		return rounded(value) + "×"
	case percent:
		return rounded(value) + "%"
	case perSecond:
		return rounded(1e9/value) + "/s"
	}
	return rounded(value)
}

func scaled(value, step float64, names ...string) string {
	for ; value >= step && len(names) > 1; names = names[1:] {
		value /= step
	}
	return rounded(value) + " " + names[0]
}

// rounded keeps three digits, or all of a whole part that has more.
func rounded(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(math.Round(value), 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
