package job

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/search"
)

// An Option is one thing that a test, a probe or a wait for any could report.
type Option struct {
	Number  int
	Subject uint64 // the same whenever the rank asks for the same thing
	Look    func() Outlook
	// Watch stands in for Look once the option is passed over, if something else may use it up.
	Watch func() Outlook
}

// An Outlook says whether an Option can be reported now.
type Outlook struct {
	Open bool
	// Excuse is set if it is open only to a library that does not wait, and does what that would have done.
	Excuse func()
	// After is what it needs with any library, and Evidence what it needs with every one.
	After, Evidence search.Token
}

// A Selection is a choice among options.
type Selection struct {
	Kind     search.Kind
	Options  []Option
	Waits    bool // or else it may find search.Nothing
	Lowest   bool // an option that is sure to be open closes those after it
	Describe func() Reason
}

// Select has the director choose for a directed rank, and gives the number of the option.
func (r *Rank) Select(selection Selection) (number int) {
	choice, chosen := r.NewStep(selection.Kind), false
	choice.Writes = true
	offers := make([]struct {
		token    search.Token
		optional bool
	}, len(selection.Options))
	var nothing search.Token
	offer := func(step search.Step, look func() Outlook) search.Token {
		return r.Offer(step, SpanOf(choice), func(t search.Token) {
			if number, chosen = int(step.Option), true; step.Optional && look().Excuse != nil {
				look().Excuse()
			}
			r.Follow(t)
		})
	}
	if !selection.Waits {
		step := choice
		for _, o := range selection.Options {
			step.Subject = search.Mix(step.Subject, o.Subject)
		}
		step.Option, step.Yields, step.Several = search.Nothing, true, len(selection.Options) > 1
		nothing = offer(step, nil)
	}
	r.WaitFor(func() bool {
		for i, o := range selection.Options {
			if chosen || offers[i].token != 0 && !offers[i].optional {
				continue
			}
			step, outlook := choice, o.Look()
			step.Option, step.Subject, step.Yields = int32(o.Number), o.Subject, selection.Lowest
			step.Optional, step.Evidence = outlook.Excuse != nil, outlook.Evidence
			if outlook.Open && offers[i].token == 0 {
				offers[i].token, offers[i].optional = offer(step, o.Look), step.Optional
			} else if outlook.Open && !step.Optional {
				offers[i].optional = false
				r.steps.log(search.Entry{Op: search.Required, Token: offers[i].token, Step: step})
			}
		}
		return chosen
	}, selection.Describe)
	r.Retract(nothing)
	for i, o := range selection.Options {
		if r.Retract(offers[i].token); offers[i].token == 0 {
			r.PassOver(choice, o)
		}
	}
	if number == search.Nothing {
		r.polledInVain(selection.Describe)
	} else if !selection.Waits {
		r.Looked()
	}
	return number
}

// NoteSelection says what a Select would have had to give, in a seeded run that NotesSteps.
func (r *Rank) NoteSelection(kind search.Kind, number int) {
	if r.steps != nil {
		r.Took(r.NewStep(kind).ID, number)
	}
}

// A watch is an option that the rank has passed over, since it was not open yet.
type watch struct {
	step    search.Step
	choices []search.Span
	look    func() Outlook
}

// PassOver notes that a choice was made without an option that may yet open.
func (r *Rank) PassOver(choice search.Step, option Option) {
	s := r.steps
	i := slices.IndexFunc(s.watches, func(w *watch) bool { return w.step.Kind == choice.Kind && w.step.Subject == option.Subject })
	if option.Watch == nil {
		option.Watch = option.Look
	}
	if i < 0 {
		choice.Subject, choice.Option, choice.Writes = option.Subject, int32(option.Number), true
		i, s.watches = len(s.watches), append(s.watches, &watch{step: choice, look: option.Watch})
	}
	w, own := s.watches[i], SpanOf(choice)[0]
	at, _ := slices.BinarySearchFunc(w.choices, own, func(a, b search.Span) int { return int(a.Start - b.Start) })
	if at > 0 && w.choices[at-1].End == own.Start {
		w.choices[at-1].End = own.End
	} else {
		w.choices = slices.Insert(w.choices, at, own)
	}
}

// SpanOf is what the options of a rank's own choice meet on.
func SpanOf(choice search.Step) []search.Span {
	return []search.Span{{Start: int64(choice.Number), End: int64(choice.Number) + 1}}
}

// Recheck follows anything that may have opened an option that a directed rank has passed over.
func (r *Rank) Recheck() {
	r.steps.watches = slices.DeleteFunc(r.steps.watches, func(w *watch) bool {
		outlook := w.look()
		if w.step.After = outlook.After; outlook.Open {
			r.Miss(w.step, w.choices)
		}
		return outlook.Open
	})
}
