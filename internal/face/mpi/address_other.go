//go:build !amd64

package mpi

// On arm64 the stack is usually just below 2^48, and a kernel may give out addresses of 52 bits.
const addressBits = 52 //c:mpi
