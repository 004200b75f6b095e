//go:build !linux

package sched

func awaitRelay() {}
