package trace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
	"github.com/simrun-hpc/simrun/shm"
)

// A Run is what was recorded. It is valid until its Recording is closed.
type Run struct {
	Length time.Duration
	Notes  []Note // oldest first
	Ranks  []Rank // by ordinal
	// WallClock says that the ranks' CPU time is not known, and that the wall clock stands in for it.
	WallClock bool
	Processes map[string]Process // by the rank's name, or "the program" for that of all goroutine ranks
	Lines     []Line             // the longest first
	// Traffic holds what each route has carried from one group of ranks to another.
	Traffic    [Routes]map[[2]int]Amount
	GroupWidth int
	Windows    []Window
	// Gaps says what is missing, in sentences.
	Gaps []string

	began, ended int64
	ranks        []*rank // by run and ordinal
	texts        map[text]string
	sites        map[text]Site
}

// A Note is a warning or a race, which the job went on past.
type Note struct {
	*finding.Finding
	At time.Duration
}

// A Site is a call in the user's program.
type Site struct{ Call, Place string }

// A Line is the sum of one site's calls, over all ranks.
type Line struct {
	Site
	Calls, Bytes           int64
	Time, Waiting, Longest time.Duration
}

// A Window is a window as some of its ranks last saw it. Those with other hints have another.
type Window struct {
	Name  string
	Made  Site
	Ranks []int // ordinals
	Hints [][2]string
}

type rank struct {
	*rankRecord
	chunks    [][]event
	stretches []*stretch
	open      []openCall
	windows   map[int64]string
}

// Read gathers a stopped recording, which may be nil.
func (r *Recording) Read() (run *Run) {
	if r == nil {
		return &Run{}
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			run = &Run{Length: run.Length, Processes: run.Processes, Gaps: []string{"A rank has overwritten the recording, so nothing is known of the calls."}}
		}
	}()
	run = &Run{
		Length: time.Duration(r.ended - r.began), began: r.began, ended: r.ended, Processes: r.read(),
		texts: map[text]string{}, sites: map[text]Site{},
	}
	s, h := r.segment, shm.At[header](r.segment, r.segment.Root())
	for t := range each[textRecord](s, &h.texts) {
		run.texts[t.number] = string(shm.Slice[byte](s, t.at, min(t.size, MaxTableBytes)))
	}
	for _, note := range slices.Backward(slices.Collect(each[noteRecord](s, &h.notes))) {
		if f := new(finding.Finding); json.Unmarshal([]byte(run.texts[note.finding]), f) == nil {
			run.Notes = append(run.Notes, Note{f, time.Duration(note.time - r.began)})
		}
	}
	if h.tableBytes.Load() > MaxTableBytes {
		run.Gaps = append(run.Gaps, fmt.Sprintf("The recording reached its limit of %d MiB, so some ranks or lines are missing.", MaxTableBytes>>20))
	}
	run.readRanks(s, h)
	run.sumRanks()
	run.sumLines(s)
	run.sumTraffic(s)
	run.readWindows(s)
	return run
}

func (run *Run) site(t text) Site {
	site, known := run.sites[t]
	if !known {
		call, place, _ := strings.Cut(run.texts[t], separator)
		site = Site{call, source.Resolve(place)}
		run.sites[t] = site
	}
	return site
}

func (run *Run) readRanks(s *shm.Segment, h *header) {
	for record := range each[rankRecord](s, &h.ranks) {
		r := &rank{rankRecord: record, windows: map[int64]string{}}
		for c := range each[chunk](s, &record.chunks) {
			if events := shm.Slice[event](s, c.at, min(c.used, lastChunkBytes)); len(events) > 0 {
				_ = events[0].time + events[len(events)-1].time // a wild chunk must fault here, not while it is written out
				r.chunks = append(r.chunks, events)
			}
		}
		slices.Reverse(r.chunks)
		for _, kept := range slices.Backward(slices.Collect(each[ring](s, &record.rings))) {
			r.stretches = append(r.stretches, &stretch{kept.read(s), kept.added <= kept.size})
		}
		for call := range each[openCall](s, &record.calls) {
			if call.began != 0 {
				r.open = append(r.open, *call)
			}
		}
		run.ranks = append(run.ranks, r)
	}
	slices.SortFunc(run.ranks, func(a, b *rank) int { return cmp.Or(cmp.Compare(a.run, b.run), cmp.Compare(a.ordinal, b.ordinal)) })
}

// Add adds another line's figures.
func (l *Line) Add(other Line) {
	l.Calls, l.Bytes = l.Calls+other.Calls, l.Bytes+other.Bytes
	l.Time, l.Waiting, l.Longest = l.Time+other.Time, l.Waiting+other.Waiting, max(l.Longest, other.Longest)
}

// Sum adds up the lines that have one site, and puts the longest first.
func Sum(lines []Line) []Line {
	sums := map[Site]Line{}
	for _, line := range lines {
		line.Add(sums[line.Site])
		sums[line.Site] = line
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b Line) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Call, b.Call), cmp.Compare(a.Place, b.Place))
	})
}

func (run *Run) sumLines(s *shm.Segment) {
	byText := map[text]Line{}
	add := func(site text, line Line) {
		line.Site = run.site(site)
		line.Add(byText[site])
		byText[site] = line
	}
	for _, r := range run.ranks {
		for t := range each[total](s, &r.totals) {
			add(t.site, Line{Calls: t.calls, Bytes: t.bytes, Time: time.Duration(t.time), Waiting: time.Duration(t.waited), Longest: time.Duration(t.longest)})
		}
		for _, call := range r.open {
			add(call.site, Line{Calls: 1, Time: run.soFar(call.began), Waiting: run.soFar(call.waitBegan), Longest: run.soFar(call.began)})
		}
	}
	run.Lines = slices.DeleteFunc(Sum(slices.Collect(maps.Values(byText))), func(l Line) bool { return l.Calls == 0 })
}

func (run *Run) sumTraffic(s *shm.Segment) {
	run.GroupWidth = groupWidth(len(run.Ranks))
	for _, r := range run.ranks {
		run.GroupWidth = max(run.GroupWidth, int(r.width))
	}
	add := func(route int32, from, to int, amount Amount) {
		if amount.Count == 0 {
			return
		}
		if run.Traffic[route] == nil {
			run.Traffic[route] = map[[2]int]Amount{}
		}
		amount.Add(run.Traffic[route][[2]int{from, to}])
		run.Traffic[route][[2]int{from, to}] = amount
	}
	for _, r := range run.ranks {
		for f := range each[flow](s, &r.flows) {
			own, other := int(r.ordinal)/run.GroupWidth, int(f.group*r.width)/run.GroupWidth
			add(f.route, own, other, f.out)
			add(f.route, other, own, f.in)
		}
	}
}

func (run *Run) readWindows(s *shm.Segment) {
	type view struct {
		run         int32
		id          int64
		name, hints string
	}
	indexes, more := map[view]int{}, false
	for _, r := range run.ranks {
		more = more || r.moreWindows
		for _, w := range slices.Backward(slices.Collect(each[windowRecord](s, &r.rankRecord.windows))) {
			v := view{r.run, w.id, run.texts[w.name], run.texts[w.hints]}
			r.windows[w.id] = v.name
			if _, known := indexes[v]; !known {
				indexes[v] = len(run.Windows)
				run.Windows = append(run.Windows, Window{Name: v.name, Made: run.site(w.site), Hints: pairs(v.hints)})
			}
			window := &run.Windows[indexes[v]]
			window.Ranks = append(window.Ranks, int(r.ordinal))
		}
	}
	if more {
		run.Gaps = append(run.Gaps, fmt.Sprintf("Only a rank's first %d windows are named.", MaxWindows))
	}
}

func pairs(joined string) (all [][2]string) {
	for words := strings.Split(joined, separator); len(words) >= 2; words = words[2:] {
		all = append(all, [2]string(words))
	}
	return all
}
