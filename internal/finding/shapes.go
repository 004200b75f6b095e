package finding

// A Wait says that the ranks of one side wait for those of another. Both are indexes of Sides.
type Wait struct {
	From, To int
	OnCycle  bool
}

// A Range is the bytes from Start up to End.
type Range struct{ Start, End int64 }

// A Clash is where the two sides of a race meet.
type Clash struct {
	Memory  string     // `window "halo" on rank 2`
	Touched [2][]Range // by each side, near the shared bytes
	Shared  Range
}
