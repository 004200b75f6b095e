// Package simrun carries the sources from which the simrun command builds its native libraries, so
// that the command works with no checkout beside it. Go programs import sim, window and pe instead.
package simrun

import "embed"

// Sources holds the module's packages, headers and C files. Its contents change with every release.
//
//go:embed LICENSE go.mod go.sum cmd pe window sim internal topology info shm
var Sources embed.FS
