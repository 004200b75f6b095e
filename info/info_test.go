package info_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/info"
)

func Example() {
	hints := info.New()
	_ = hints.Set("no_locks", "true")
	_ = hints.Set("accumulate_ordering", "none")
	_ = hints.Set("no_locks", "false")
	for key, value := range hints.All() {
		fmt.Println(key, value)
	}
	// Output:
	// no_locks false
	// accumulate_ordering none
}

type pair struct{ key, value string }

type modelled struct {
	info  *info.Info
	model []pair
}

func (m *modelled) place(key string) int {
	return slices.IndexFunc(m.model, func(p pair) bool { return p.key == key })
}

func (m *modelled) set(t *rapid.T, key, value string) {
	if err := m.info.Set(key, value); err != nil {
		t.Fatal(err)
	}
	if at := m.place(key); at >= 0 {
		m.model[at].value = value
	} else {
		m.model = append(m.model, pair{key, value})
	}
}

func (m *modelled) check(t *rapid.T) {
	if m.info.Len() != len(m.model) {
		t.Fatalf("%d keys, want %v", m.info.Len(), m.model)
	}
	for n, want := range m.model {
		key, _ := m.info.Key(n)
		if value, ok := m.info.Get(key); !ok || (pair{key, value}) != want {
			t.Fatalf("pair %d is %q=%q, want %v", n, key, value, want)
		}
	}
}

func TestClonesBehaveAsIndependentLists(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := []*modelled{{info: info.New()}}
		for i := range rapid.IntRange(0, 20).Draw(t, "keys") {
			all[0].set(t, fmt.Sprint(i), "")
		}
		pick := func(t *rapid.T) *modelled { return all[rapid.IntRange(0, len(all)-1).Draw(t, "info")] }
		key := rapid.Map(rapid.IntRange(0, 24), func(i int) string { return fmt.Sprint(i) })
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) { pick(t).set(t, key.Draw(t, "key"), rapid.StringN(0, 2, -1).Draw(t, "value")) },
			"delete": func(t *rapid.T) {
				m, key := pick(t), key.Draw(t, "key")
				at, err := m.place(key), m.info.Delete(key)
				if errors.Is(err, info.ErrNoKey) != (at < 0) {
					t.Fatalf("deleting %q from %v: %v", key, m.model, err)
				}
				if at >= 0 {
					m.model = slices.Delete(m.model, at, at+1)
				}
			},
			"clone": func(t *rapid.T) {
				m := pick(t)
				all = append(all, &modelled{m.info.Clone(), slices.Clone(m.model)})
			},
			"": func(t *rapid.T) {
				for _, m := range all {
					m.check(t)
				}
			},
		})
	})
}

func TestLengthsAreChecked(t *testing.T) {
	for _, c := range []struct {
		key, value int
		want       error
	}{
		{1, 0, nil},
		{info.MaxKey, info.MaxValue, nil},
		{0, 1, info.ErrKey},
		{info.MaxKey + 1, 1, info.ErrKey},
		{1, info.MaxValue + 1, info.ErrValue},
	} {
		in := info.New()
		err := in.Set(strings.Repeat("k", c.key), strings.Repeat("v", c.value))
		if !errors.Is(err, c.want) || (in.Len() == 1) != (err == nil) {
			t.Errorf("key of %d, value of %d: %v and %d keys, want %v", c.key, c.value, err, in.Len(), c.want)
		}
	}
}

func TestNilReadsAsEmpty(t *testing.T) {
	var none *info.Info
	_, found := none.Get("a")
	_, numbered := none.Key(0)
	if found || numbered || none.Len() != 0 || !errors.Is(none.Delete("a"), info.ErrNoKey) {
		t.Error("a nil Info has a key")
	}
	for key := range none.All() {
		t.Errorf("a nil Info yields %q", key)
	}
	if err := none.Clone().Set("a", "b"); err != nil {
		t.Error(err)
	}
}

func TestDeletingWhileRanging(t *testing.T) {
	in := info.New()
	for i := range 40 {
		_ = in.Set(fmt.Sprint(i), "")
	}
	for key := range in.All() {
		if err := in.Delete(key); err != nil {
			t.Fatal(err)
		}
	}
	if in.Len() != 0 {
		t.Errorf("%d keys are left", in.Len())
	}
}

func TestGoroutinesCloneAtOnce(t *testing.T) {
	shared := info.New()
	_ = shared.Set("a", "original")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { _ = shared.Clone().Set("a", "changed") })
	}
	group.Wait()
	if value, _ := shared.Get("a"); value != "original" {
		t.Errorf("a clone changed the original to %q", value)
	}
}

func TestLongInfoKeepsItsOrderThroughDeletes(t *testing.T) {
	in, keys := info.New(), []string{}
	for step := range 3000 {
		if step%1000 < 300 || step%3 == 0 || len(keys) == 0 {
			keys = append(keys, fmt.Sprint("key", step))
			_ = in.Set(keys[len(keys)-1], "")
		} else {
			at := step * 7919 % len(keys)
			if err := in.Delete(keys[at]); err != nil {
				t.Fatal(err)
			}
			keys = slices.Delete(keys, at, at+1)
		}
		if step%50 == 0 {
			in = in.Clone()
		}
		n := 0
		for listed := range in.All() {
			if key, _ := in.Key(n); key != keys[n] || listed != key {
				t.Fatalf("step %d: key %d is %q and %q, not %q", step, n, key, listed, keys[n])
			}
			n++
		}
		if n != len(keys) || in.Len() != n {
			t.Fatalf("step %d: %d and %d keys, not %d", step, n, in.Len(), len(keys))
		}
	}
}
