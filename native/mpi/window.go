package mpi

import "github.com/simrun-hpc/simrun/internal/attr"

type window struct {
	errorOwner
	attributes attr.Set
}
