package bridge

// Watched reports whether the engine must see every call, so that a face may answer none by itself.
func Watched() bool {
	config := &Rank().Job.Config
	return config.Seeded || config.Race || len(config.Settings) > 0
}
