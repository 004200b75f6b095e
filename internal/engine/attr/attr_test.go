package attr

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var errRefused = errors.New("refused")

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func keepValue(_, value any) (any, bool, error) { return value, true, nil }

func TestSetBehavesAsAListInOrderOfSetting(t *testing.T) {
	type held struct{ key, value int }
	rapid.Check(t, func(t *rapid.T) {
		var (
			set                  = &Set{}
			model, deleted, want []held
			keys                 = make([]*Key, 20)
		)
		for i := range keys {
			keys[i] = NewKey(Callbacks{Copy: keepValue, Delete: func(_, value any) error {
				deleted = append(deleted, held{i, value.(int)})
				return nil
			}})
		}
		anyKey := rapid.IntRange(0, len(keys)-1)
		drop := func(key int) {
			if at := slices.IndexFunc(model, func(h held) bool { return h.key == key }); at >= 0 {
				want = append(want, model[at])
				model = slices.Delete(model, at, at+1)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				for _, key := range rapid.SliceOf(anyKey).Draw(t, "keys") {
					drop(key)
					model = append(model, held{key, len(want)})
					must(t, set.Set(nil, keys[key], len(want)))
				}
			},
			"delete": func(t *rapid.T) {
				key := anyKey.Draw(t, "key")
				drop(key)
				must(t, set.Delete(nil, keys[key]))
			},
			"move to a duplicate": func(t *rapid.T) {
				duplicate := &Set{}
				must(t, set.CopyTo(nil, duplicate, nil))
				must(t, set.Clear(nil))
				for _, h := range slices.Backward(model) {
					want = append(want, h)
				}
				set = duplicate
			},
			"": func(t *rapid.T) {
				if !slices.Equal(deleted, want) || set.Len() != len(model) {
					t.Fatalf("deleted %v, want %v; %d left, want %d", deleted, want, set.Len(), len(model))
				}
				for _, h := range model {
					if value, _ := set.Get(keys[h.key]); value != h.value {
						t.Fatalf("got %v, want %v", value, h)
					}
				}
			},
		})
	})
}

func TestFailingDeleteKeepsTheValue(t *testing.T) {
	var set Set
	key := NewKey(Callbacks{Delete: func(_, _ any) error { return errRefused }})
	must(t, set.Set(nil, key, "old"))
	for _, err := range []error{set.Set(nil, key, "new"), set.Delete(nil, key), set.Clear(nil)} {
		if value, _ := set.Get(key); err != errRefused || value != "old" {
			t.Errorf("got %v, and the value %v", err, value)
		}
	}
}

func TestFailingCopyDeletesEarlierCopies(t *testing.T) {
	var (
		set, duplicate Set
		owners         []any
	)
	must(t, set.Set("old", NewKey(Callbacks{Copy: keepValue, Delete: func(owner, _ any) error {
		owners = append(owners, owner)
		return nil
	}}), 1))
	must(t, set.Set("old", NewKey(Callbacks{Copy: func(_, _ any) (any, bool, error) { return nil, true, errRefused }}), 2))
	err := set.CopyTo("old", &duplicate, "new")
	if err != errRefused || duplicate.Len() != 0 || set.Len() != 2 || !slices.Equal(owners, []any{"new"}) {
		t.Errorf("got %v, %d copies, and deletions from %v", err, duplicate.Len(), owners)
	}
}

func TestFreedKeyLivesWhileItIsHeld(t *testing.T) {
	var (
		set    Set
		events []string
	)
	key := NewKey(Callbacks{
		Delete:  func(_, _ any) error { events = append(events, "delete"); return nil },
		Release: func() { events = append(events, "release") },
	})
	must(t, set.Set(nil, key, 1))
	must(t, key.Free())
	events = append(events, "freed")
	must(t, set.Clear(nil))
	if !slices.Equal(events, []string{"freed", "delete", "release"}) {
		t.Errorf("got %v", events)
	}
	if key.Free() == nil || set.Set(nil, key, 2) == nil {
		t.Error("a released key can still be used")
	}
}

func TestCallbacksChangeTheSet(t *testing.T) {
	var (
		set                Set
		older, busy, added *Key
		order              []any
	)
	record := Callbacks{Delete: func(_, value any) error { order = append(order, value); return nil }}
	older, added = NewKey(record), NewKey(record)
	busy = NewKey(Callbacks{Delete: func(_, value any) error {
		order = append(order, value)
		return errors.Join(set.Delete(nil, busy), set.Delete(nil, older), set.Set(nil, added, "added"), busy.Free())
	}})
	must(t, set.Set(nil, older, "older"))
	must(t, set.Set(nil, busy, "busy"))
	must(t, set.Clear(nil))
	if set.Len() != 0 || !slices.Equal(order, []any{"busy", "older", "added"}) {
		t.Errorf("%d are left after deleting %v", set.Len(), order)
	}
}

func TestLookupsStayShortWhateverTheStrideOfKeys(t *testing.T) {
	for _, stride := range []int{1, 2, 8, 64} {
		var set Set
		for i := range 10_000 * stride {
			if key := NewKey(Callbacks{}); i%stride == 0 {
				must(t, set.Set(nil, key, nil))
			}
		}
		probes := 0
		for _, e := range set.buckets {
			for depth := 1; e != nil; depth, e = depth+1, e.sameBucket {
				probes += depth
			}
		}
		if probes > 2*set.Len() {
			t.Errorf("stride %d: %d probes for %d keys", stride, probes, set.Len())
		}
	}
}
