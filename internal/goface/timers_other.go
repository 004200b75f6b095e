//go:build !linux && !mpi

package goface

import "time"

func noTimerWithin(time.Duration) bool { return false }
