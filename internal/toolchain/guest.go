package toolchain

import "errors"

// guestSettings keep Go from preempting by SIGURG, which would reach the program's handler, and from taking away the
// room that a goroutine keeps for a signal. A go:debug line may not name them, and GODEBUG would be handed on to the
// program's children.
const guestSettings = "asyncpreemptoff=1,gcshrinkstackoff=1"

// Linux's numbers, which need not be those of the system that this is compiled for.
const (
	signalAlarm, signalStackFault, signalChild, signalProfile, firstRealTimeSignal = 14, 16, 17, 27, 34
	signalCount                                                                    = 65
)

// keepSignalsBlocked edits the Go runtime's table of signals in the engine. Go unblocks a few on every thread, whatever
// the mask, so its threads would take what the program's sigwait or signalfd is waiting for.
func keepSignalsBlocked(m image) error {
	symbol, found := m.symbol("runtime.sigtable")
	if !found {
		return errors.New("the engine library has no table of signals")
	}
	// An entry begins with its flags, and these two signals differ only in the one that unblocks.
	table, entry := m.at(symbol.Value, ".data"), symbol.Size/signalCount
	flags := func(signal uint64) uint32 { return m.ByteOrder.Uint32(table[signal*entry:]) }
	unblocks := flags(signalProfile) &^ flags(signalAlarm)
	for _, signal := range []uint64{signalStackFault, signalChild, signalProfile, firstRealTimeSignal} {
		m.ByteOrder.PutUint32(table[signal*entry:], flags(signal)&^unblocks)
	}
	return nil
}
