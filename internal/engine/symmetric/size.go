package symmetric

import (
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// HeapLimit reads the size of each PE's heap from the first of the environment variables that is set.
// Without any, it is all the memory that the job can have.
func HeapLimit(j *job.Job, variables ...string) (int, error) {
	for _, name := range variables {
		text := os.Getenv(name)
		if text == "" {
			continue
		}
		if size, ok := parseSize(text); ok {
			return size, nil
		}
		return 0, fault.Failed(fault.Arg, "%s is %q, which is not a size", name, text).
			Advise("Give a number of bytes, with k, m, g or t after it if you like: 20m, 3.1M, .5g.")
	}
	return j.Capacity(), nil
}

// parseSize ignores whatever follows the multiplier, as the standard says.
func parseSize(text string) (int, bool) {
	parts := regexp.MustCompile(`^((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)(?:([kmgt]).*)?$`).FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return 0, false
	}
	size, _ := strconv.ParseFloat(parts[1], 64) // what is out of range comes back as infinity
	if parts[2] != "" {
		size = math.Ldexp(size, 10*(1+strings.Index("kmgt", parts[2])))
	}
	return int(math.Ceil(min(size, maxArena))), true
}
