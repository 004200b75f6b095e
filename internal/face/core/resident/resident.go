// Package resident is the goroutine's half of the short way from C into Go, which libsimrun's resident.c describes.
package resident

// Serve runs the call that C has asked for, and reports whether to wait for another.
var Serve func() (stays bool)

func serve() bool { return Serve() }

var _ = serve // only assembly calls it
