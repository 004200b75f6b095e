package job

import (
	"fmt"
	"hash/fnv"

	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// A onceTable holds the hashes of what has been reported. Its size bounds what a job prints.
type onceTable struct {
	keys       [256]shm.Word
	overflowed shm.Word
}

type warning struct {
	check string
	site  Site
}

// Warn prints a warning, once for each check and line in the whole job, unless build finds nothing to say.
func (r *Rank) Warn(check string, build func() error) {
	j, w := r.Job, warning{check, r.Site()}
	if r.warned[w] {
		return
	}
	if r.warned == nil {
		r.warned = map[warning]bool{}
	}
	if r.warned[w] = true; j.FirstTime(check + string(j.siteText(w.site))) {
		if err := build(); err != nil {
			f := r.Finding(err)
			f.Kind, f.Check = finding.Warning, check
			j.Note(f)
		}
	}
}

// FirstTime reports whether no rank has passed this text before. Past a few hundred texts it says no.
func (j *Job) FirstTime(text string) bool { return j.firstIn(&j.header.warned, text) }

// FirstRace is FirstTime for races, which no number of warnings may crowd out.
func (j *Job) FirstRace(text string) bool { return j.firstIn(&j.header.raced, text) }

func (j *Job) firstIn(table *onceTable, text string) bool {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	key := int64(hash.Sum64() | 1)
	for i := range table.keys {
		if slot := &table.keys[i]; slot.CompareAndSwap(0, key) {
			return true
		} else if slot.Load() == key {
			return false
		}
	}
	if table.overflowed.CompareAndSwap(0, 1) {
		_, _ = fmt.Fprintf(j.Stderr, "simrun: warning: there are more than %d warnings, and the rest are not shown\n", len(table.keys))
	}
	return false
}
