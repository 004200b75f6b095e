package finding

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const maxRanges = 8

// Ranks names an ascending list: "rank 3", "ranks 0, 2-5".
func Ranks(noun string, ranks []int) string {
	if len(ranks) == 1 {
		return fmt.Sprintf("%s %d", noun, ranks[0])
	}
	var ranges []string
	for i := 0; i < len(ranks); i++ {
		if len(ranges) == maxRanges {
			return fmt.Sprintf("%ss %s and %d more", noun, strings.Join(ranges, ", "), len(ranks)-i)
		}
		first := i
		for i+1 < len(ranks) && ranks[i+1] == ranks[i]+1 {
			i++
		}
		text := strconv.Itoa(ranks[first])
		if i > first {
			text += "-" + strconv.Itoa(ranks[i])
		}
		ranges = append(ranges, text)
	}
	return noun + "s " + strings.Join(ranges, ", ")
}

// OfWorld follows the name of a rank, unless that is in the first world.
func OfWorld(number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprintf(" of spawn %d", number)
}

// Count gives "1 byte" or "8 bytes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// ShortPath makes a place below the working directory relative to it.
func ShortPath(where string) string {
	dir, _ := os.Getwd()
	if relative, err := filepath.Rel(dir, where); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return where
}

// BaseName shortens a place that is mentioned in passing.
func BaseName(where string) string { return filepath.Base(where) }
