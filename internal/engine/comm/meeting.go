package comm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// A Meeting is a collective in flight, as any process of the job can look at it.
type Meeting struct {
	Comm            string
	CommAt, SlotsAt shm.Offset
	Number          uint32 // among the communicator's collectives
}

func (a *participant) meeting() Meeting {
	c := a.comm
	return Meeting{c.title(), c.at, a.at + shm.Offset(collectiveSize(0)), a.number}
}

func (m Meeting) open(j *job.Job) (*record, Group, []slot) {
	r := shm.At[record](j.Segment, m.CommAt)
	return r, shm.Slice[job.ID](j.Segment, m.CommAt+shm.Offset(recordSize(0)), r.size), shm.Slice[slot](j.Segment, m.SlotsAt, r.size)
}

// Attendance lists the members that have arrived and the rest, and gives the call of the first.
func (m Meeting) Attendance(j *job.Job) (present, absent []job.ID, call finding.Side) {
	_, members, slots := m.open(j)
	for i, id := range members {
		if site := job.Site(slots[i].site.Load()); site == 0 {
			absent = append(absent, id)
		} else if present = append(present, id); len(present) == 1 {
			call = j.Side(id, site, "")
		}
	}
	return present, absent, call
}

// Callers has the sites, with their callers, of the calls that some members are in. In a plain run a slot has no callers.
type Callers map[job.ID]job.Site

// of gives the member's site if it is that of its slot, as that of a wait for a nonblocking collective is not.
func (c Callers) of(j *job.Job, id job.ID, inSlot job.Site) job.Site {
	call, _ := j.Unresolved(c[id])
	if wanted, _ := j.Unresolved(inSlot); call == wanted && c[id] != 0 {
		return c[id]
	}
	return inSlot
}

// census counts the members that have arrived, and for which vote gives a value.
func (m Meeting) census(j *job.Job, callers Callers, vote func(member int, s *slot) (value any, detail string)) job.Census {
	_, members, slots := m.open(j)
	var votes []job.Vote
	for i, id := range members {
		if site := job.Site(slots[i].site.Load()); site != 0 {
			if value, detail := vote(i, &slots[i]); value != nil {
				votes = append(votes, job.Vote{ID: id, Site: callers.of(j, id, site), Value: value, Detail: detail})
			}
		}
	}
	return j.TakeCensus(votes, len(members))
}

// Mismatch words a meeting whose members have come for different calls or roots.
func (m Meeting) Mismatch(j *job.Job, callers Callers) *finding.Finding {
	r, members, _ := m.open(j)
	f := &finding.Finding{Kind: finding.Misuse, Check: "collective-mismatch"}
	c := m.census(j, callers, func(_ int, s *slot) (any, string) { return s.purpose.name, "" })
	if len(c.Parties) > 1 {
		f.Headline = "ranks enter different collectives on " + m.Comm + differentCalls(j, c)
		f.Advice = []string{"Every rank must make the same collective calls, in the same order."}
	} else {
		c = m.census(j, callers, func(_ int, s *slot) (any, string) {
			switch root := int(s.purpose.root); {
			case root == noRoot:
				return nil, ""
			case r.split < r.size:
				return root, "with " + j.Name(members[root]) + " as root"
			default:
				return root, "with root " + strings.TrimPrefix(j.NameAs(members[root], root), "rank ")
			}
		})
		f.Headline = "ranks name different roots in one collective on " + m.Comm + OddOnesOut(j, c)
		f.Advice = []string{"Every rank must pass the same root."}
	}
	sides, advice := m.parting(j, c)
	f.Sides, f.Advice = slices.Concat(c.Sides, sides), slices.Concat(advice, f.Advice)
	if _, absent, _ := m.Attendance(j); len(absent) > 0 {
		f.Advice = slices.Insert(f.Advice, 0, "The job ended before "+j.Names(absent)+" came to a collective here.")
	}
	return f
}

func differentCalls(j *job.Job, c job.Census) string {
	odd, _ := j.Describe(c.Parties[0][0].Site)
	usual, _ := j.Describe(c.Usual()[0].Site)
	if !c.Decided || len(c.Parties) > 2 || odd == usual {
		return OddOnesOut(j, c)
	}
	return fmt.Sprintf(": %s %s where the other %d call %s", j.Subject(c.Odd(), "calls", "call"), odd, len(c.Usual()), usual)
}

// OddOnesOut ends a headline with the ranks that differ from the majority, if there is one.
func OddOnesOut(j *job.Job, c job.Census) string {
	if !c.Decided {
		return ""
	}
	return fmt.Sprintf(": %s from the other %d", j.Subject(c.Odd(), "differs", "differ"), len(c.Usual()))
}
