package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/simrun-hpc/simrun/internal/check/trace"
)

// scaled gives about three digits in the largest unit that fits.
func scaled(value, step float64, units ...string) string {
	unit := 0
	for ; value >= 999.5 && unit < len(units)-1; unit++ {
		value /= step
	}
	decimals := 0
	switch {
	case unit > 0 && value < 10:
		decimals = 2
	case unit > 0 && value < 100:
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, value, units[unit])
}

func durationText(d time.Duration) string { return scaled(float64(d), 1000, "ns", "µs", "ms", "s") }

func bytesText(n int64) string { return scaled(float64(n), 1024, "B", "KiB", "MiB", "GiB", "TiB") }

// countText groups the digits: "1,024".
func countText(n int64) string {
	text := strconv.FormatInt(n, 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// percent is a length for a style sheet or a drawing.
func percent(part, whole time.Duration) float64 {
	return math.Round(float64(min(max(part, 0), whole))/float64(max(whole, 1))*1000) / 10
}

// instantText is a time in the run, fine enough to tell calls apart.
func instantText(d time.Duration) string { return fmt.Sprintf("%.3f ms", d.Seconds()*1000) }

// baseName is empty for an unknown place.
func baseName(where string) string { return where[strings.LastIndexByte(where, '/')+1:] }

// rankName names even a rank that never made a call.
func rankName(run *trace.Run, ordinal int) string {
	if ordinal >= 0 && ordinal < len(run.Ranks) && run.Ranks[ordinal].Name != "" {
		return run.Ranks[ordinal].Name
	}
	return fmt.Sprintf("rank %d", ordinal)
}

// groupName names the ranks that share a row.
func groupName(run *trace.Run, group int) string {
	first, last := group*run.GroupWidth, min((group+1)*run.GroupWidth, len(run.Ranks))-1
	if last <= first {
		return rankName(run, first)
	}
	return fmt.Sprintf("ranks %d-%d", first, last)
}
