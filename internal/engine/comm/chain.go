package comm

import "github.com/simrun-hpc/simrun/shm"

// The records of a communicator's collectives lie in a chain of pages, in the order of the calls. Pages grow
// with use, so that most collectives allocate and free nothing.

type pageHeader struct {
	next, released shm.Word
	_              [lineSize - 16]byte
}

const largestPage = 16 << 10

// A page is one member's hold on one.
type page struct {
	at            shm.Offset
	records, used int
	users         int // the member's collectives in flight, and one until it has moved on
}

// collectiveSize is that of a record and its slots.
func collectiveSize(members int) int {
	return (shm.SizeOf[collectiveRecord](1)+lineSize-1)&^(lineSize-1) + shm.SizeOf[slot](members)
}

func (c *Comm) pageSize(records int) int {
	return shm.SizeOf[pageHeader](1) + records*collectiveSize(len(c.members))
}

// nextCollective finds the record of the member's next collective.
func (c *Comm) nextCollective() shm.Offset {
	if c.page == nil || c.page.used == c.page.records {
		c.turnPage()
	}
	return c.page.at + shm.Offset(c.pageSize(c.page.used))
}

func (c *Comm) turnPage() {
	link, records, last := &c.record.firstPage, 1, c.page
	if last != nil {
		link = &shm.At[pageHeader](c.ep.segment, last.at).next
		records = max(min(2*last.records, (largestPage-c.pageSize(0))/collectiveSize(len(c.members))), 1)
	}
	c.page = &page{at: c.ep.Rank.Install(link, c.pageSize(records)), records: records, users: 1}
	c.releasePage(last)
}

func (c *Comm) releasePage(p *page) {
	if p == nil {
		return
	}
	if p.users--; p.users == 0 && shm.At[pageHeader](c.ep.segment, p.at).released.Add(1) == int64(len(c.members)) {
		c.ep.segment.Free(p.at, c.pageSize(p.records))
	}
}

func (c *Comm) slotsOf(at shm.Offset) []slot {
	return shm.Slice[slot](c.ep.segment, at+shm.Offset(collectiveSize(0)), len(c.members))
}
