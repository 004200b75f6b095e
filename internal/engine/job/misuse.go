package job

import (
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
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

// Allowed reports whether the user has asked to go on past a check.
func (j *Job) Allowed(check string) bool { return slices.Contains(j.Config.Allow, check) }

// Survivable reports misuse that real libraries survive: a finding in a strict job, else a warning.
// The check is its name for -allow. build runs at most once for each line.
func (r *Rank) Survivable(check string, build func() error) {
	if !r.Job.Strict() || r.Job.Allowed(check) {
		r.Warn(check, build)
		return
	}
	f := r.Finding(build())
	f.Check = check
	f.Advice = append(f.Advice, fmt.Sprintf("To go on past this, pass -allow %s.", check))
	r.Fail(f)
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

// Warn prints a warning, once for each check and line in the whole job, unless build finds nothing to say.
func (r *Rank) Warn(check string, build func() error) {
	j, w := r.Job, warning{check, r.Site()}
	if r.warned[w] {
		return
	}
	if r.warned == nil {
		r.warned = map[warning]bool{}
	}
	if r.warned[w] = true; j.FirstTime(check + string(j.siteText(w.site))) {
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
	if f.Kind == finding.Race && j.Allowed(f.Check) {
		f.Kind = finding.Warning
	}
	if f.Kind != finding.Race {
		j.Print(f)
	}
	r.On.Noted.Announce(f)
	if f.Kind != finding.Race {
		return
	}
	if enough, err := j.KeepRace(f); err != nil {
		j.EndWith(f)
	} else if enough {
		j.End(Failure{Status: finding.Race.Status()})
	}
}
