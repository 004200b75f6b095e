//go:build !race

// Package gorace tells Go's race detector how long a call's buffers and targets stay in use.
package gorace

import "github.com/simrun-hpc/simrun/internal/engine/job"

// Enabled says whether the program was built with the detector.
const Enabled = false

// A Job is what the listeners of one job share.
type Job struct{}

// Listen does nothing without the detector.
func (*Job) Listen(*job.Rank) {}
