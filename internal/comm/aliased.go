package comm

// Aliased reports whether a rank sends its own block of a collective from the very place where it receives it.
func (c *Comm) Aliased(call *Collective) bool {
	role, err := c.Role(call.Kind, call.Root)
	if err != nil || call.InPlace || c.IsInter() || call.Kind.has(neighbors) || role.Sends < 1 || role.Receives < 1 {
		return false
	}
	sent, received := call.Send.block(min(c.rank, role.Sends-1)), call.Recv.block(min(c.rank, role.Receives-1))
	return sent.Base != nil && sent.Base == received.Base && sent.Type == received.Type && sent.Size() > 0 && received.Size() > 0
}
