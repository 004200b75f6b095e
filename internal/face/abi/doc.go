// Package abi holds the tests of the faces for MPICH's and Open MPI's own ABIs, and of Python programs, which come in
// through them. The ABIs are described in table, and translated by the C in c.
package abi
