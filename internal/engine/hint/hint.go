// Package hint reads the values of MPI's hints. As the standard says, spaces around a value or an element
// of a list do not count, and a number may have a plus sign.
package hint

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/info"
)

// Word gives the value of a key, which is empty if it is not set.
func Word(in *info.Info, key string) string {
	value, _ := in.Get(key)
	return strings.TrimSpace(value)
}

// Bool reads "true" or "false".
func Bool(text string) (value, valid bool) {
	text = strings.TrimSpace(text)
	return text == "true", text == "true" || text == "false"
}

// Int reads a decimal integer.
func Int(text string) (value int, valid bool) {
	value, err := strconv.Atoi(strings.TrimSpace(text))
	return value, err == nil
}

// List yields the elements between commas.
func List(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for element := range strings.SplitSeq(text, ",") {
			if !yield(strings.TrimSpace(element)) {
				return
			}
		}
	}
}

// The keys for kinds of memory, and the kinds that every object supports.
const (
	MemoryKinds         = "mpi_memory_alloc_kinds"
	AssertedMemoryKinds = "mpi_assert_memory_alloc_kinds"
	DefaultMemoryKinds  = "mpi,system"
)

func isSupported(kind string) bool {
	words := strings.Split(kind, ":")
	isForeign := func(restrictor string) bool {
		return !slices.Contains([]string{"alloc_mem", "win_allocate", "win_allocate_shared"}, restrictor)
	}
	return kind == "system" || words[0] == "mpi" && !slices.ContainsFunc(words[1:], isForeign)
}

// SupportsKinds reports whether a program may assert that it uses only these kinds of memory.
func SupportsKinds(asserted string) bool {
	return strings.TrimSpace(asserted) == "" || !slices.ContainsFunc(slices.Collect(List(asserted)), func(kind string) bool { return !isSupported(kind) })
}

// GrantKinds answers a request for kinds of memory. It spells those that it grants as they were asked for.
func GrantKinds(requested string) string {
	granted := DefaultMemoryKinds
	for kind := range List(requested) {
		if isSupported(kind) && !slices.Contains(strings.Split(granted, ","), kind) {
			granted += "," + kind
		}
	}
	return granted
}
