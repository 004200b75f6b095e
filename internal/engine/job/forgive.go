package job

import "github.com/simrun-hpc/simrun/internal/fault"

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
