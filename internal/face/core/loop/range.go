package loop

// A Range is the addresses from Start up to End.
type Range struct { //c:host
	Start, End uintptr
}

// A Fiber runs a rank that shares its process.
type Fiber struct {
	Thread, Entry uintptr
	Stack         Range
	Others        [3]Range // hold nothing of this rank's program
	Ranks         int
	// Follow has its calls go through a C function, which takes the argument first. 0 ends that.
	Follow func(function, argument uintptr)
}
