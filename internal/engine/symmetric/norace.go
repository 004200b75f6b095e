//go:build !race

package symmetric

const raceDetector = false
