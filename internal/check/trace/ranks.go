package trace

import (
	"cmp"
	"slices"
	"time"
)

// A Rank is how one rank's time was spent, and how it ended.
type Rank struct {
	Name             string
	Computing        time.Duration // the CPU time of the program's own code
	InCalls, Waiting time.Duration // by the wall clock; the second is part of the first
	Delays           []Delay       // its longest
	Ending           Ending
	EndedAt          time.Duration
	In               Site // the call that it never left, if any
}

// A Delay is the time for which a rank has waited for another at one site.
type Delay struct {
	Site
	For  int // an ordinal
	Time time.Duration
}

type delay struct {
	site        text
	peer        int32
	since, time int64 // the start of the first wait, and the sum of all
}

// delays are a rank's longest. To keep all would take room in the square of the ranks.
type delays [8]delay

func (all *delays) add(d delay) {
	shortest := &all[0]
	for i := range all {
		known := &all[i]
		if known.site == d.site && known.peer == d.peer {
			known.time += d.time
			return
		}
		if known.time < shortest.time {
			shortest = known
		}
	}
	if d.time > shortest.time {
		*shortest = d
	}
}

// index is the rank's place in Run.Ranks, which is bounded even if its record was overwritten.
func (r *rank) index() int { return int(r.ordinal & (1<<24 - 1)) }

// soFar is how long a call or a wait that never ended has taken.
func (run *Run) soFar(began int64) time.Duration {
	if began == 0 {
		return 0
	}
	return time.Duration(run.ended - began)
}

func (run *Run) sumRanks() {
	began := map[[2]int32]int64{}
	for _, r := range run.ranks {
		began[[2]int32{r.run, r.ordinal}] = r.began
	}
	for _, r := range run.ranks {
		run.Ranks = append(run.Ranks, make([]Rank, max(0, r.index()+1-len(run.Ranks)))...)
		run.WallClock = run.WallClock || r.wallClock
		sum := &run.Ranks[r.index()]
		sum.Name = run.texts[r.name]
		sum.Computing += time.Duration(r.computed)
		sum.InCalls += time.Duration(r.busy)
		sum.Waiting += time.Duration(r.waited)
		for _, d := range r.delays {
			// To wait for a rank that has yet to be started says nothing of the program.
			if d.time -= max(0, began[[2]int32{r.run, d.peer}]-d.since); d.time > 0 {
				sum.Delays = append(sum.Delays, Delay{run.site(d.site), int(d.peer), time.Duration(d.time)})
			}
		}
		slices.SortFunc(sum.Delays, func(a, b Delay) int { return cmp.Compare(b.Time, a.Time) })
		run.addEnd(sum, r)
	}
}

// addEnd adds what the rank could not record itself.
func (run *Run) addEnd(sum *Rank, r *rank) {
	process, isProcess := run.Processes[sum.Name]
	sum.Ending, sum.EndedAt = process.Ending, time.Duration(cmp.Or(process.at, run.ended)-run.began)
	if !isProcess && r.finalized {
		sum.Ending, sum.EndedAt = Ended, time.Duration(r.last-run.began)
	}
	for _, call := range r.open {
		if call.lane == 0 {
			sum.In = run.site(call.site)
			sum.InCalls += run.soFar(call.began)
			sum.Waiting += run.soFar(call.waitBegan)
		}
	}
	if sum.Ending != Ended && len(r.open) == 0 {
		sum.Computing += max(0, process.cpu-time.Duration(r.computingSince))
	}
}
