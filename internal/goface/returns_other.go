//go:build !amd64

package goface

func returnAddresses([]uintptr) int { return 0 }
