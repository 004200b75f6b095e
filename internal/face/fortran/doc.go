// Package fortran holds the tests of the Fortran face, whose routines are in c and whose declarations gen writes.
package fortran
