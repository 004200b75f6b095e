//go:build !amd64 && !arm64

package goface

func callersReturn() uintptr { return 0 }
