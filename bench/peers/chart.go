//go:build linux

package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

const (
	chartWidth, rowHeight = 900, 20
	plotLeft, plotRight   = 290, 760
	plotTop               = 56
)

// chart draws each row's lead as a bar from 1 on a logarithmic axis.
func (s *session) chart() string {
	var rows []row
	lowest, highest := -1.0, 1.0 // powers of ten
	for _, r := range s.rows {
		if ratio, best := s.lead(r); best != nil && ratio > 0 && !math.IsInf(ratio, 0) {
			rows = append(rows, r)
			lowest = min(lowest, math.Floor(math.Log10(ratio)))
			highest = max(highest, math.Ceil(math.Log10(ratio)))
		}
	}
	x := func(ratio float64) float64 {
		return plotLeft + (plotRight-plotLeft)*(math.Log10(ratio)-lowest)/(highest-lowest)
	}
	bottom := plotTop + rowHeight*len(rows)

	var svg strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" font-family="sans-serif" font-size="12">`, chartWidth, bottom+30)
	draw(`<rect width="100%%" height="100%%" fill="white"/>`)
	draw(`<text x="10" y="22" font-size="15" font-weight="bold">The best peer's time over simrun's</text>`)
	draw(`<text x="10" y="40" fill="#555">Right of 1, simrun is faster.</text>`)
	for power := lowest; power <= highest; power++ {
		ratio := math.Pow(10, power)
		draw(`<path d="M%.1f %dV%d" stroke="#ccc"/>`, x(ratio), plotTop, bottom)
		draw(`<text x="%.1f" y="%d" text-anchor="middle">%s</text>`, x(ratio), bottom+16, rounded(ratio))
	}
	for i, r := range rows {
		ratio, best := s.lead(r)
		y, colour := plotTop+i*rowHeight, "#3b7dbf"
		if ratio < 1 {
			colour = "#e08a1e"
		}
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, plotLeft-10, y+14, html.EscapeString(r.name))
		draw(`<path d="M%.1f %dH%.1f" stroke="%s" stroke-width="12"/>`, x(1), y+rowHeight/2, x(ratio), colour)
		draw(`<text x="%d" y="%d">%s %s</text>`, plotRight+10, y+14, times.format(ratio), best.title)
	}
	draw(`</svg>`)
	return svg.String()
}
