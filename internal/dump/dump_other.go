//go:build !linux

package dump

// Shorten does nothing here.
func Shorten(string, string, int) {}
