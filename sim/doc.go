// Package sim runs a Go function as the ranks of a parallel job, with MPI's messages and collectives
// on typed slices.
//
//	func main() {
//		err := sim.Run(func(world *sim.Comm) {
//			total := sim.AllreduceValue(world, world.Rank(), sim.Sum)
//			fmt.Println(world.Rank(), total)
//		})
//		if err != nil {
//			log.Fatal(err)
//		}
//	}
//
// "simrun -pes 8 main.go" runs that with eight ranks, as goroutines or, with "-mode process", as
// processes. The code is the same in both modes, as long as ranks share no Go variables. Package
// simtest runs ranks inside "go test", and packages window and pe add one-sided access.
//
// # Elements
//
// Data is a slice of numbers or booleans, or of arrays and structs of them. An element type that
// holds a pointer, a string, a slice, a map or an interface is refused.
//
// # Errors
//
// Misuse, a deadlock or a panic ends the whole job with a report that names the ranks and their
// source lines. The other ranks stop at their next wait, as if by runtime.Goexit. Only calls that can
// fail in a correct program return an error.
//
// # Goroutines
//
// A Comm, and everything made from it, belongs to one rank. To use it from several goroutines, start
// them with [Comm.Go].
package sim
