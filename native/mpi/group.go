package mpi

type group struct {
	object
}
