package job

// A Moment is a point in the life of one thread of the job. The zero Moment never comes.
type Moment struct {
	Entry int
	Tick  int64
}

// Knowledge is all that has happened before some point, as a vector clock.
type Knowledge []int64

// Has reports whether a moment is among that.
func (k Knowledge) Has(m Moment) bool { return m.Tick != 0 && m.Entry < len(k) && k[m.Entry] >= m.Tick }

// Clocks are those of the race checker, as the calling thread sees them.
type Clocks interface {
	Now() Moment
	// Known lasts until the next call.
	Known() Knowledge
	// SeesThreads reports whether all that orders the rank's threads is known, as far as can be told. It is slow.
	SeesThreads() bool
}

// A Turn is the latest use of something that a rank's threads must use one at a time. It is for a strict job.
type Turn struct {
	site   Site
	call   int
	moment Moment
}

// TakeTurn is Rival, and makes the current call the latest use.
func (r *Rank) TakeTurn(t *Turn) Site {
	if t.call == r.number {
		return 0
	}
	if r.waiting == nil {
		r.waiting = map[int]bool{}
		r.On.Waiting.Listen(func(begins bool) {
			if r.waiting[r.number] = true; !begins {
				delete(r.waiting, r.number)
			}
		})
	}
	rival := r.Rival(t)
	if *t = (Turn{site: r.Site(), call: r.number}); r.Clocks != nil {
		t.moment = r.Clocks.Now()
	}
	return rival
}

// Rival gives the latest use if that is still waiting in another thread, or if nothing orders it before the current call.
func (r *Rank) Rival(t *Turn) Site {
	switch {
	case t.call == 0 || t.call == r.number || r.Process != nil && r.Process.InHandler():
		return 0
	case r.waiting[t.call]:
		return t.site
	case r.Clocks == nil || r.Clocks.Known().Has(t.moment):
		return 0
	case r.IsUsersOwn(t.site) && r.IsUsersOwn(r.Site()) && r.Clocks.SeesThreads(): // a library's atomics are not seen
		return t.site
	}
	return 0
}

// IsUsersOwn reports whether a call is made by the user's code, and not by a library on its behalf.
func (r *Rank) IsUsersOwn(site Site) bool {
	own, known := r.ownSites[site]
	if !known {
		if r.ownSites == nil {
			r.ownSites = map[Site]bool{}
		}
		stack := r.Job.Side(r.ID, site, "").Stack
		own = len(stack) > 0 && !stack[0].System
		r.ownSites[site] = own
	}
	return own
}
