// Package info holds MPI's info objects: ordered lists of keys and values that carry hints.
//
// An Info is a plain value. It belongs to no rank, and needs no running job.
package info

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync/atomic"
)

// The longest key and value, in bytes.
const (
	MaxKey   = 255
	MaxValue = 1024
)

// Every error from this package wraps one of these.
var (
	ErrKey   = errors.New("invalid info key")   // MPI_ERR_INFO_KEY
	ErrValue = errors.New("invalid info value") // MPI_ERR_INFO_VALUE
	ErrNoKey = errors.New("no such info key")   // MPI_ERR_INFO_NOKEY
)

// An Info maps keys to values and keeps the keys in the order in which they were first set.
// The zero Info is empty, and a nil *Info reads as empty. Any number of goroutines may read or
// clone an Info at once, as long as none changes it. Copy one with Clone, never by assignment.
type Info struct {
	table *table
}

// A table is shared by clones until one of them changes.
type table struct {
	pairs  []pair
	index  map[string]int // nil while a scan is quicker
	gaps   gaps           // a deleted pair has an empty key, until half are such
	shared atomic.Bool
}

type pair struct{ key, value string }

const longestScan = 16

// New returns an empty Info.
func New() *Info { return &Info{} }

// CheckKey reports whether key is one that Set accepts.
func CheckKey(key string) error {
	if key == "" || len(key) > MaxKey {
		return keyError(len(key))
	}
	return nil
}

func keyError(length int) error {
	if length == 0 {
		return fmt.Errorf("%w: it is empty", ErrKey)
	}
	return fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrKey, length, MaxKey)
}

// Set gives key a value, which may be empty. A key that is already set keeps its place.
func (in *Info) Set(key, value string) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	if len(value) > MaxValue {
		return fmt.Errorf("%w: that of %q has %d bytes, and the limit is %d", ErrValue, key, len(value), MaxValue)
	}
	at := in.find(key)
	t := in.own()
	if at >= 0 {
		t.pairs[at].value = value
		return nil
	}
	t.pairs = append(t.pairs, pair{key, value})
	t.gaps.extend()
	t.indexFrom(len(t.pairs) - 1)
	return nil
}

// Get returns the value of key, and whether it is set.
func (in *Info) Get(key string) (string, bool) {
	if at := in.find(key); at >= 0 {
		return in.table.pairs[at].value, true
	}
	return "", false
}

// Delete removes key, which must be set.
func (in *Info) Delete(key string) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	at := in.find(key)
	if at < 0 {
		return fmt.Errorf("%w: %q", ErrNoKey, key)
	}
	t := in.own()
	t.pairs[at] = pair{}
	if delete(t.index, key); t.index != nil && 2*t.gaps.count < len(t.pairs) {
		t.gaps.add(at, len(t.pairs))
		return nil
	}
	t.pairs, t.index, t.gaps = slices.DeleteFunc(t.pairs, func(p pair) bool { return p.key == "" }), nil, gaps{}
	t.indexFrom(0)
	return nil
}

// Len returns the number of keys.
func (in *Info) Len() int {
	if in == nil || in.table == nil {
		return 0
	}
	return len(in.table.pairs) - in.table.gaps.count
}

// Key returns key number n, counting from 0. It returns false if there are not that many.
func (in *Info) Key(n int) (string, bool) {
	if n < 0 || n >= in.Len() {
		return "", false
	}
	return in.table.pairs[in.table.gaps.placeOf(n)].key, true
}

// Clone returns an independent copy, in constant time. It never returns nil.
func (in *Info) Clone() *Info {
	return &Info{table: in.share()}
}

// All yields the keys and values in order, as they stand when the loop begins.
func (in *Info) All() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		snapshot := Info{table: in.share()}
		for _, p := range snapshot.pairs() {
			if p.key != "" && !yield(p.key, p.value) {
				return
			}
		}
	}
}

func (in *Info) pairs() []pair {
	if in == nil || in.table == nil {
		return nil
	}
	return in.table.pairs
}

func (in *Info) find(key string) int {
	pairs := in.pairs()
	if len(pairs) > longestScan {
		if at, ok := in.table.index[key]; ok {
			return at
		}
		return -1
	}
	for at := range pairs {
		if pairs[at].key == key {
			return at
		}
	}
	return -1
}

// share returns the table, which nobody changes from now on.
func (in *Info) share() *table {
	if in.Len() == 0 {
		return nil
	}
	if !in.table.shared.Load() {
		in.table.shared.Store(true)
	}
	return in.table
}

// own returns a table that in may change.
func (in *Info) own() *table {
	if in.table == nil || in.table.shared.Load() {
		in.detach()
	}
	return in.table
}

func (in *Info) detach() {
	own := new(table)
	if in.table != nil {
		own.pairs, own.index = slices.Clone(in.table.pairs), maps.Clone(in.table.index)
		own.gaps = gaps{in.table.gaps.count, slices.Clone(in.table.gaps.tree)}
	}
	in.table = own
}

// indexFrom records the places of the pairs from first on.
func (t *table) indexFrom(first int) {
	if len(t.pairs) <= longestScan {
		t.index = nil
		return
	}
	if t.index == nil {
		t.index, first = map[string]int{}, 0
	}
	for at := first; at < len(t.pairs); at++ {
		t.index[t.pairs[at].key] = at
	}
}
