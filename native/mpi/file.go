package mpi

type file struct {
	errorOwner
}
