package hint

import (
	"fmt"
	"strings"
)

// The keys that MPI reserves for starting processes, where simrun gives them a meaning.
const (
	MaxProcs       = "maxprocs"
	Soft           = "soft"
	AppNumber      = "appnum"
	InitialHandler = "mpi_initial_errhandler"
)

// The values of InitialHandler.
const (
	ErrorsAreFatal = "mpi_errors_are_fatal"
	ErrorsAbort    = "mpi_errors_abort"
	ErrorsReturn   = "mpi_errors_return"
)

// Handler gives the value of InitialHandler that a name in any case, or Open MPI's short one, stands for.
func Handler(name string) (string, error) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case ErrorsAreFatal, "fatal":
		return ErrorsAreFatal, nil
	case ErrorsAbort, "abort":
		return ErrorsAbort, nil
	case ErrorsReturn, "return":
		return ErrorsReturn, nil
	}
	return "", fmt.Errorf("%q is none of %s, %s and %s", name, ErrorsAreFatal, ErrorsAbort, ErrorsReturn)
}

// LargestSoft gives the largest number up to limit that a value of Soft allows, or -1 if it allows none.
func LargestSoft(triplets string, limit int) (int, error) {
	largest := -1
	for triplet := range List(triplets) {
		first, last, step, valid := readTriplet(triplet)
		if !valid {
			return 0, fmt.Errorf("%q is not a number, FIRST:LAST or FIRST:LAST:STEP with a step that leads there", triplet)
		}
		if step < 0 {
			first, last, step = first-(first-last)/step*step, first, -step
		}
		if last = min(last, limit); first <= last {
			largest = max(largest, last-(last-first)%step)
		}
	}
	return largest, nil
}

func readTriplet(text string) (first, last, step int, valid bool) {
	var numbers []int
	for word := range strings.SplitSeq(text, ":") {
		n, valid := Int(word)
		if !valid || n != int(int32(n)) {
			return 0, 0, 0, false
		}
		numbers = append(numbers, n)
	}
	first, last, step = numbers[0], numbers[min(1, len(numbers)-1)], 1
	if len(numbers) == 3 {
		step = numbers[2]
	}
	return first, last, step, len(numbers) <= 3 && step != 0 && (first == last || (last > first) == (step > 0))
}
