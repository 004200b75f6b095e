// Package bench holds simrun's benchmarks. "go test -bench . ./bench" runs those of the Go packages.
package bench
