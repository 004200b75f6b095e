//go:build amd64

package mpi

// From here on, a fault would not tell its address.
const addressBits = 47 //c:mpi
