// Package warn keeps what a job goes on past: warnings, which are printed once for all ranks, and races, which
// become its failure when it ends.
package warn

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"

	"github.com/simrun-hpc/simrun/internal/engine/stored"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// A job goes on past a race, so that one run can show several, but only so far.
const maxRaces = 10

// Shared is the part of a Log that lives in the segment.
type Shared struct {
	races         stored.List[stored.Bytes]
	raceCount     shm.Word
	warned, raced onceTable
}

// A onceTable holds the hashes of what has been reported. Its size bounds what a job prints.
type onceTable struct {
	keys       [256]shm.Word
	overflowed shm.Word
}

// A Log is one process's view of a job's warnings and races.
type Log struct {
	// Stderr takes warnings, each in one Write. Set it before any rank joins.
	Stderr  io.Writer
	segment *shm.Segment
	shared  *Shared
}

// Open gives the view.
func Open(segment *shm.Segment, shared *Shared, stderr io.Writer) Log {
	return Log{stderr, segment, shared}
}

// Print shows a warning.
func (l *Log) Print(f *finding.Finding) { _, _ = fmt.Fprintln(l.Stderr, f.Error()) }

// FirstTime reports whether no rank has passed this text before. Past a few hundred texts it says no.
func (l *Log) FirstTime(text string) bool { return l.firstIn(&l.shared.warned, text) }

// FirstRace is FirstTime for races, which no number of warnings may crowd out.
func (l *Log) FirstRace(text string) bool { return l.firstIn(&l.shared.raced, text) }

func (l *Log) firstIn(table *onceTable, text string) bool {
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
		_, _ = fmt.Fprintf(l.Stderr, "simrun: warning: there are more than %d warnings, and the rest are not shown\n", len(table.keys))
	}
	return false
}

// KeepRace stores a race, and reports whether that makes enough of them.
func (l *Log) KeepRace(f *finding.Finding) (enough bool, err error) {
	text, err := stored.JSON(l.segment, f)
	if err == nil {
		_, err = l.shared.races.Push(l.segment, text)
	}
	return err == nil && l.shared.raceCount.Add(1) == maxRaces, err
}

// Raced reports whether a race has been kept.
func (l *Log) Raced() bool { return l.shared.raceCount.Load() != 0 }

// Races gives those that have been kept, oldest first.
func (l *Log) Races() (races []*finding.Finding) {
	for _, text := range l.shared.races.InOrder(l.segment) {
		if f := new(finding.Finding); json.Unmarshal(text.In(l.segment), f) == nil {
			races = append(races, f)
		}
	}
	return races
}
