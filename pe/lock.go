package pe

import "unsafe"

// A Lock lets one PE at a time go on. PEs get it in the order in which they ask.
// It belongs to a PE and not to a goroutine, so a PE must not ask for it twice.
type Lock struct {
	pe   *PE
	word unsafe.Pointer
}

// NewLock is collective, like [New].
func (p *PE) NewLock() *Lock {
	defer p.rank.Call("pe.NewLock").Leave()
	word, err := allocate[int64](p, 1)
	p.check(err)
	return &Lock{p, unsafe.Pointer(&word[0])}
}

// Lock waits for the lock.
func (l *Lock) Lock() {
	defer l.pe.rank.Call("pe.Lock").Leave()
	l.pe.check(l.pe.engine.Lock(l.word))
}

// TryLock takes the lock if it is free, and reports whether it did.
func (l *Lock) TryLock() bool {
	defer l.pe.rank.Call("pe.TryLock").Leave()
	taken, err := l.pe.engine.TryLock(l.word)
	l.pe.check(err)
	return taken
}

// Unlock completes the operations of the default context, and releases the lock.
func (l *Lock) Unlock() {
	defer l.pe.rank.Call("pe.Unlock").Leave()
	l.pe.check(l.pe.engine.Unlock(l.word))
}
