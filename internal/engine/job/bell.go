package job

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/simrun-hpc/simrun/shm"
)

// A bell is rung after every change that its owner may be waiting for. This file is the only place
// where processes and goroutines sleep differently.
type bell struct {
	rings    shm.Futex
	sleepers atomic.Int32
	parking  int32
}

// A parking is where goroutines sleep, since a futex would cost each a thread.
type parking struct {
	mutex sync.Mutex
	rung  sync.Cond
}

func newParking() *parking {
	p := new(parking)
	p.rung.L = &p.mutex
	return p
}

func (p *parking) wake() {
	p.mutex.Lock()
	p.rung.Broadcast()
	p.mutex.Unlock()
}

// addParkings returns the index of the first of count new ones.
func (j *Job) addParkings(count int) int {
	if j.Config.Processes {
		return 0
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	parkings := *j.parkings.Load()
	first := len(parkings)
	for range count {
		parkings = append(parkings, newParking())
	}
	j.parkings.Store(&parkings)
	return first
}

// Wake makes a rank look again at what it waits for. Change that first.
func (j *Job) Wake(id ID) {
	j.ring(&j.record(id).bell)
	if j.Config.Seeded {
		j.rouse(id)
	}
}

// Touched rings a rank whose memory was written, if it is waiting on memory.
func (j *Job) Touched(id ID) {
	if j.record(id).watchers.Load() != 0 {
		j.Wake(id)
	}
}

func (j *Job) ring(b *bell) {
	b.rings.Advance()
	switch {
	case b.sleepers.Load() == 0:
	case j.Config.Processes:
		b.rings.Wake()
	default:
		(*j.parkings.Load())[b.parking].wake()
	}
}

// sleep returns once the bell has rung since seen, or after limit unless that is zero, or early.
func (j *Job) sleep(b *bell, seen uint32, limit time.Duration) {
	b.sleepers.Add(1)
	defer b.sleepers.Add(-1)
	if j.Config.Processes {
		b.rings.Sleep(seen, limit)
		return
	}
	p := (*j.parkings.Load())[b.parking]
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if limit > 0 {
		defer time.AfterFunc(limit, p.wake).Stop()
	}
	if b.rings.Load() == seen {
		p.rung.Wait()
	}
}
