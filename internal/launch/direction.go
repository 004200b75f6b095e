package launch

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
)

// The director of goroutine ranks is in their process. A file takes it its plan, and then takes each change of
// its trace, since a rank may end the process at any time.
const directionFD = answerFD + 1

type traceChange struct {
	Trace search.Trace // without its nodes
	At    int
	Node  *search.Node `json:",omitempty"`
}

func writePlan(d *search.Director) (*os.File, error) {
	file, err := NamelessFile()
	if err != nil {
		return nil, err
	}
	return file, json.NewEncoder(file).Encode(d.Plan)
}

func fromStart(file *os.File) *json.Decoder {
	return json.NewDecoder(bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64)))
}

// readTrace reports whether the program has had a director.
func readTrace(file *os.File, trace *search.Trace) (found bool) {
	changes := fromStart(file)
	_ = changes.Decode(new(search.Plan)) // as it was written
	for change := (traceChange{}); changes.Decode(&change) == nil; change = (traceChange{}) {
		if change.Trace.Nodes = trace.Nodes; change.Node != nil && change.At == len(trace.Nodes) {
			change.Trace.Nodes = append(trace.Nodes, *change.Node)
		} else if change.Node != nil && uint(change.At) < uint(len(trace.Nodes)) {
			trace.Nodes[change.At] = *change.Node
		}
		*trace, found = change.Trace, true
	}
	return found
}

func (r *Request) takePlan(file *os.File) error {
	r.direction = file
	var plan search.Plan
	if err := fromStart(file).Decode(&plan); err != nil {
		return errors.New("the program has closed a descriptor that simrun gave it")
	}
	d, changes := search.NewDirector(plan), json.NewEncoder(file)
	r.Config.Director, d.Changed = d, func(node int) {
		change := traceChange{Trace: d.Trace, At: node}
		if change.Trace.Nodes = nil; node >= 0 {
			change.Node = &d.Trace.Nodes[node]
		}
		_ = changes.Encode(change) // a trace with a hole does not repeat
	}
	return nil
}

// holdTrace is for a process that outlives its ranks. Only a failure needs the trace of a seed, and the result sends it.
func (r *Request) holdTrace() (send func()) {
	if !r.Config.Noted {
		return func() {}
	}
	d := r.Config.Director
	changed := d.Changed
	d.Changed = nil
	return func() {
		for node := range len(d.Trace.Nodes) + 1 {
			changed(node - 1)
		}
	}
}

func undirected() *job.Failure {
	return failure(StatusCannotStart, "the program has run no job that could be directed: it did not call sim.Run, or is built with an older simrun")
}
