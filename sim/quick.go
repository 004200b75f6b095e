//go:build !mpi

package sim

// quickAllreduce is only for a real library.
func quickAllreduce[T any](*Comm, []T, []T, Op) bool { return false }
