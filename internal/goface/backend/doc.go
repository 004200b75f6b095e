// Package backend is the seam below the typed API. Its names are those of the simulator's engine or, with the build tag
// mpi, those of package libmpi. The two have the same methods, so the choice costs nothing at run time.
package backend
