// Package mpich holds the tests of the face for MPICH's own ABI, which is in native/c/mpich, and of
// Python programs, which come in through it.
package mpich

//go:generate go run ../gen/mpich
