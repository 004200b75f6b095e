//go:build race

package symmetric

const raceDetector = true

// A put may set a flag, and the detector would hold that against even an atomic load.
//
//go:norace
//go:noinline
func loadFlag64(flag *uint64) uint64 { return *flag }

//go:norace
//go:noinline
func loadFlag32(flag *uint32) uint32 { return *flag }
