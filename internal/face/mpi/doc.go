// Package mpi translates calls in the MPI standard ABI to the engine.
//
// To implement MPI_Comm_get_attr, write mpiCommGetAttr and run go generate. The binding serves the _c
// and _x forms too. It takes a *call, then the C parameters in order, and returns its outputs in order
// and an error. The Go type chooses the conversion, which also checks the argument:
//
//	int, bool, string    a value; counts and array lengths are not negative
//	*communicator, ...   the object behind a valid handle that is not null
//	*datatype.Type       a committed datatype
//	*info.Info           hints; nil for MPI_INFO_NULL
//	datatype.Buffer      a buffer with the count and datatype that follow it
//	userBuffer           the same three unchecked, for when they may be ignored
//	rma.Target           a target rank with its displacement, count and datatype
//	[]int, []bool        a copy of an array whose length is another parameter; so is []*dtype
//	[]handle, []status   such an array in place; statuses are nil if ignored
//	*status              nil if it is an output and ignored
//	ints, chars          integers or a string that the binding reads or writes itself
//	handle, address      the argument as it is; *handle for one passed by reference
//
// An output is a result of type int, bool, handle, address, *info.Info or an object, which gets a handle
// if it has none; nil gives the null handle. An input that is also an output is a parameter and a result.
//
// A binding that returns an operation serves the nonblocking and persistent forms as well.
//
// Helpers that check arguments do not return errors: they call refuse, which unwinds to Serve.
//
// What a rank keeps is in its State, which the call embeds. A closure that outlives the call keeps the State instead.
package mpi
