package mpi

// From here on, a fault would not tell its address.
const lastAddress = 1 << 47
