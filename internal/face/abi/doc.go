// Package mpich holds the tests of the face for MPICH's own ABI, which is in internal/face/abi/c, and of
// Python programs, which come in through it.
package mpich
