package window

import (
	"github.com/simrun-hpc/simrun/internal/engine/attr"
	"github.com/simrun-hpc/simrun/internal/goface"
)

// Any is a *Window with elements of any type.
type Any interface{ untyped() *handle }

func (h *handle) untyped() *handle { return h }

// A Key names an attribute: a value of type V that a rank keeps with a window, for itself alone.
// One Key serves any number of ranks and windows, so it can be a package variable.
type Key[V any] struct {
	key     *attr.Key
	deletes bool
}

// NewKey makes a Key. Unless it is nil, onDelete is called with each value that is replaced or deleted,
// or whose window is freed. It may make calls of its own.
func NewKey[V any](onDelete func(value V)) *Key[V] {
	var callbacks attr.Callbacks
	if onDelete != nil {
		callbacks.Delete = func(rank, cell any) error {
			value := *cell.(*V)
			rank.(*goface.Rank).Outside(func() { onDelete(value) })
			return nil
		}
	}
	return &Key[V]{attr.NewKey(callbacks), onDelete != nil}
}

func (h *handle) live() *attr.Set {
	h.engine()
	return &h.attributes
}

// cell points to a key's value, or is nil. It is not generic, so that the user's package can inline the lookup.
func (h *handle) cell(key *attr.Key) any {
	cell, _ := h.attributes.Get(key)
	return cell
}

// Get returns the attribute of a window, and whether it has one.
func (k *Key[V]) Get(w Any) (value V, found bool) {
	h := w.untyped()
	if h.rank.Unwatched() {
		if cell, found := h.cell(k.key).(*V); found {
			return *cell, true
		}
	}
	return k.getInCall(h, h.rank.QuickCall("Key.Get"))
}

// getInCall keeps the cost of a defer out of Get.
func (k *Key[V]) getInCall(h *handle, call *goface.Rank) (value V, found bool) {
	defer call.Leave()
	if cell, found := h.live().Get(k.key); found {
		return *cell.(*V), true
	}
	return value, false
}

// Set gives a window the attribute.
func (k *Key[V]) Set(w Any, value V) {
	h := w.untyped()
	if h.rank.Unwatched() && !k.deletes {
		if cell, found := h.cell(k.key).(*V); found {
			*cell = value // without a callback, nothing can tell that the old value was not deleted first
			return
		}
	}
	defer h.rank.QuickCall("Key.Set").Leave()
	h.rank.Check(h.live().Set(h.rank, k.key, new(value)))
}

// Delete removes the attribute from a window, if it is there.
func (k *Key[V]) Delete(w Any) {
	h := w.untyped()
	defer h.rank.QuickCall("Key.Delete").Leave()
	h.rank.Check(h.live().Delete(h.rank, k.key))
}
