package attr

import "github.com/simrun-hpc/simrun/internal/fault"

// A Set holds one object's attributes. The zero Set is empty. Callbacks' errors are returned as they are.
type Set struct {
	// A table of our own, because a lookup in a Go map costs more than the rest of an attribute get.
	buckets []*entry // a power of two long
	newest  *entry
	count   int
}

type entry struct {
	key          *Key
	value        any
	sameBucket   *entry
	older, newer *entry
	deleting     bool // its Delete callback is running
}

// Len returns the number of attributes.
func (s *Set) Len() int { return s.count }

// Get returns the value under key, and whether there is one.
func (s *Set) Get(key *Key) (any, bool) {
	if e := s.find(key); e != nil {
		return e.value, true
	}
	return nil, false
}

// Set stores value under key, as if the old value were deleted first.
func (s *Set) Set(owner any, key *Key, value any) error {
	if key.users.Load() == 0 {
		return fault.New(fault.Keyval, "the attribute key was freed")
	}
	e := s.find(key)
	if e == nil {
		s.insert(key, value)
		return nil
	}
	if err := e.callDelete(owner); err != nil {
		return err
	}
	e.value = value
	s.unlink(e)
	s.link(e)
	return nil
}

// Delete removes the value under key, if there is one.
func (s *Set) Delete(owner any, key *Key) error {
	e := s.find(key)
	if e == nil || e.deleting {
		return nil
	}
	if err := e.callDelete(owner); err != nil {
		return err
	}
	s.remove(e)
	return nil
}

// Clear deletes every attribute, the last set first, including those that callbacks set meanwhile.
// It stops at a callback that fails, and keeps that attribute and the older ones.
func (s *Set) Clear(owner any) error {
	for {
		e := s.newest
		for e != nil && e.deleting {
			e = e.older
		}
		if e == nil {
			return nil
		}
		if err := s.Delete(owner, e.key); err != nil {
			return err
		}
	}
}

// CopyTo gives the empty Set of a duplicate what the keys' Copy callbacks choose, in the order of
// setting. If one fails, it deletes the copies made so far.
func (s *Set) CopyTo(owner any, duplicate *Set, duplicateOwner any) error {
	keys := make([]*Key, s.count)
	for i, e := s.count-1, s.newest; e != nil; i, e = i-1, e.older {
		keys[i] = e.key
	}
	for _, key := range keys {
		if err := s.copyOne(owner, key, duplicate); err != nil {
			duplicate.discard(duplicateOwner)
			return err
		}
	}
	return nil
}

func (s *Set) copyOne(owner any, key *Key, duplicate *Set) error {
	e := s.find(key)
	if e == nil || key.callbacks.Copy == nil {
		return nil
	}
	key.users.Add(1) // the callback may delete the original and free the key
	defer key.release()
	value, keep, err := key.callbacks.Copy(owner, e.value)
	if err == nil && keep {
		duplicate.insert(key, value)
	}
	return err
}

// discard empties the Set even if callbacks fail.
func (s *Set) discard(owner any) {
	for s.newest != nil {
		e := s.newest
		_ = e.callDelete(owner) // the caller has an earlier error to report
		s.remove(e)
	}
}

// callDelete runs the Delete callback, unless the caller is that very callback.
func (e *entry) callDelete(owner any) error {
	if e.key.callbacks.Delete == nil || e.deleting {
		return nil
	}
	e.deleting = true
	defer func() { e.deleting = false }()
	return e.key.callbacks.Delete(owner, e.value)
}

func (s *Set) bucket(key *Key) **entry { return &s.buckets[int(key.hash)&(len(s.buckets)-1)] }

func (s *Set) find(key *Key) *entry {
	if s.count == 0 {
		return nil
	}
	e := *s.bucket(key)
	for e != nil && e.key != key {
		e = e.sameBucket
	}
	return e
}

func (s *Set) insert(key *Key, value any) {
	if 2*s.count >= len(s.buckets) {
		s.buckets = make([]*entry, max(4, 2*len(s.buckets)))
		for e := s.newest; e != nil; e = e.older {
			s.chain(e)
		}
	}
	key.users.Add(1)
	e := &entry{key: key, value: value}
	s.chain(e)
	s.link(e)
	s.count++
}

func (s *Set) remove(e *entry) {
	at := s.bucket(e.key)
	for *at != e {
		at = &(*at).sameBucket
	}
	*at = e.sameBucket
	s.unlink(e)
	s.count--
	e.key.release()
}

func (s *Set) chain(e *entry) {
	head := s.bucket(e.key)
	e.sameBucket, *head = *head, e
}

func (s *Set) link(e *entry) {
	e.older, e.newer = s.newest, nil
	if s.newest != nil {
		s.newest.newer = e
	}
	s.newest = e
}

func (s *Set) unlink(e *entry) {
	if e.older != nil {
		e.older.newer = e.newer
	}
	if e.newer != nil {
		e.newer.older = e.older
	} else {
		s.newest = e.older
	}
}
