package job

import (
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
)

// A Handler stands for the error handler of an MPI call. Only calls that have one were written for a real library.
type Handler interface {
	// SeesErrorsOfMPICH reports whether the program would get the errors that MPICH gives, and go on.
	SeesErrorsOfMPICH() bool
}

// Lenient reports whether the call should get as far as it would with a real library.
func (r *Rank) Lenient() bool { return r.Handler != nil && !r.Job.Strict() }

// Forgive treats an error that a real library survives as Survivable does, and gives nil. Other errors
// it gives back, and so it does those that the program expects to get from MPICH.
func (r *Rank) Forgive(err error) error {
	e, _ := err.(*fault.Error)
	if e == nil || e.Survivor == 0 || r.Handler == nil || e.Survivor != fault.MPICH && r.Handler.SeesErrorsOfMPICH() {
		return err
	}
	r.Survivable(e.Check, func() error { return e })
	return nil
}

// Strict reports whether misuse that real libraries survive ends this job.
func (j *Job) Strict() bool { return j.Config.Seeded || j.Config.Race }

// Survivable reports misuse that real libraries survive: a finding in a strict job, else a warning.
// The check is its name for -allow.
func (r *Rank) Survivable(check string, build func() error) {
	if r.Job.Strict() {
		r.FailUnlessAllowed(check, build)
	} else {
		r.Warn(check, build)
	}
}

// SurvivableAt is Survivable for the fault of an earlier call. Each such call has its own warning.
func (r *Rank) SurvivableAt(check string, site Site, build func() error) {
	if r.Job.Strict() && !r.AllowedHere(check) {
		r.FailUnlessAllowed(check, build)
	} else {
		r.warn(warning{check, site}, build)
	}
}

// FailUnlessAllowed reports misuse that the engine can go on past, if the user says so.
func (r *Rank) FailUnlessAllowed(check string, build func() error) {
	if r.AllowedHere(check) {
		r.Warn(check, build)
	} else if f := r.Finding(build()); !r.Job.Passes(check, f.Sides...) {
		f.Check = check
		f.SayHowToPass()
		r.Fail(f)
	}
}

// FailSoon keeps misuse as a race is kept, so that the job goes on for long enough to show a race that is its cause.
func (r *Rank) FailSoon(check string, site Site, build func() error) {
	if !r.isFirst(warning{check, site}) {
		return
	}
	if f := r.Finding(build()); !r.Job.Passes(check, f.Sides...) && r.Job.FirstRace(check+f.Sides[0].Where) {
		f.Check = check
		f.SayHowToPass()
		r.On.Noted.Announce(f)
		r.keep(f)
	}
}

// GuardsBuffers reports whether calls check that a buffer which they own stays as it is. That is left
// to the race checker where there is one.
func (j *Job) GuardsBuffers() bool { return j.Config.Seeded && !j.Config.Race }

// BufferChanged reports that the buffer of an earlier call was written while that call owned it.
func (r *Rank) BufferChanged(owner Site) {
	r.Survivable("changed-buffer", func() error {
		return fault.New(fault.Buffer, "a buffer was changed before its operation was complete").With(r.Job.Side(r.ID, owner, "owns it")).
			Advise("Complete the operation first, or use another buffer. -race names the store.")
	})
}

type warning struct {
	check string
	site  Site
}

// Warn prints a warning, unless build finds nothing to say. It does so once in the whole job for each check and each
// way that the user's code takes to the call.
func (r *Rank) Warn(check string, build func() error) {
	if r.repeated.isDue(check, r.call) {
		r.warn(warning{check, r.SiteWithCallers()}, build)
	}
}

// A repeatedWarning is the rank's latest. Finding a call's callers takes longer than the call, so a loop that
// keeps earning one warning is looked at only now and then.
type repeatedWarning struct {
	check string
	call  call
	times int
}

func (w *repeatedWarning) isDue(check string, c call) bool {
	const always, often, period, longPeriod = 256, 4096, 61, 1021
	if w.check != check || w.call != c {
		*w = repeatedWarning{check: check, call: c}
	}
	w.times++
	return w.times <= always || w.times <= often && w.times%period == 0 || w.times%longPeriod == 0
}

// isFirst notes a warning, and reports whether it is new to the rank.
func (r *Rank) isFirst(w warning) bool {
	if r.warned[w] {
		return false
	}
	if r.warned == nil {
		r.warned = map[warning]bool{}
	}
	r.warned[w] = true
	return true
}

func (r *Rank) warn(w warning, build func() error) {
	j, check := r.Job, w.check
	if j.header.inquest.doomed.Load() != 0 || !r.isFirst(w) {
		return
	}
	if _, stack := j.Unresolved(w.site); !r.passesHere(check) && j.FirstTime(check+source.OwnPlaces(stack)) {
		if err := build(); err != nil {
			f := r.Finding(err)
			f.Kind, f.Check = finding.Warning, check
			r.Note(f)
		}
	}
}

// Note prints a warning, or keeps a race, which becomes the job's failure when that ends.
func (r *Rank) Note(f *finding.Finding) {
	j := r.Job
	switch {
	case j.Passes(f.Check, f.Sides...):
		return
	case f.Kind == finding.Race && j.Allowed(f.Check):
		f.Kind = finding.Warning
	case f.Kind == finding.Race || f.IsInLibrary() && finding.IsAllowable(f.Check):
		f.SayHowToPass()
	}
	if f.Kind != finding.Race {
		j.Print(f)
	}
	r.On.Noted.Announce(f)
	if f.Kind == finding.Race {
		r.keep(f)
	}
}

func (r *Rank) keep(f *finding.Finding) {
	j := r.Job
	if enough, err := j.KeepRace(f); err != nil {
		j.EndWith(f)
	} else if enough {
		j.End(Failure{Status: finding.Race.Status()})
	}
}
