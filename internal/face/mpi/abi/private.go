package abi

// LiteralDarg is how the translator passes a block length of 19, which means the default in the standard ABI alone.
const LiteralDarg = -1<<31 + MPI_DISTRIBUTE_DFLT_DARG
