package symmetric

import "unsafe"

// Flagged tells the race checker that the program has read its own symmetric memory as a flag, with a
// kernel's atomic or a volatile load. Like a wait, it has then seen what wrote there.
func (p *PE) Flagged(address unsafe.Pointer, size int) {
	if p.checker != nil {
		p.observe(address, size)
	}
}
