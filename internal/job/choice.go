package job

// A Choice is a point where the standards leave a library free. Answer 0 is what a plain run does.
type Choice int

// The choices.
const (
	ChooseUnbuffered Choice = iota // 1: a call that may wait for its partner does, as a standard send may
	ChooseSender                   // which eligible message a wildcard matches
	ChooseEarlyExit                // 1: a collective returns before every rank has entered it
	ChooseHold                     // 1: a one-sided transfer does not land yet
	ChooseOrder                    // which held transfer lands next, or which finished request is reported
)

// Choose picks one of n options.
func (r *Rank) Choose(Choice, int) int { return 0 }
