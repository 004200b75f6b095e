// Package fortran holds the sources of the modules mpi and mpi_f08, and the tests of the Fortran face.
// The routines that they declare are in c/fortran.
package fortran

//go:generate go run ../gen/fortran
