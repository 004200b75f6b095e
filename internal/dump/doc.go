// Package dump spares the user the Go runtime's stacks when it dies, as it does of a low limit.
package dump
