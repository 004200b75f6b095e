package report

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// lineHash knows a line by its text and what follows it, so that an alert survives when the line moves or is indented.
// It is the hash that GitHub's upload action computes, since that warns of any other.
func lineHash(lines []string, number int) string {
	const window, base, endOfFile = 100, 37, 0xffff
	squeeze := strings.NewReplacer(" ", "", "\t", "", "\r\n", "\n", "\r", "\n")
	var units []uint16
	starts := []int{0}
	for _, line := range lines {
		units = append(units, utf16.Encode([]rune(squeeze.Replace(line)))...)
		starts = append(starts, len(units))
	}
	units = append(append(units, endOfFile), make([]uint16, window)...)
	var hash uint64
	seen := map[uint64]int{}
	for _, start := range starts[:min(number, len(starts))] {
		hash = 0
		for _, unit := range units[start:][:window] {
			hash = hash*base + uint64(unit)
		}
		seen[hash]++
	}
	return fmt.Sprintf("%x:%d", hash, seen[hash])
}
