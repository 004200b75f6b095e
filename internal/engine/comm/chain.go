package comm

import "github.com/simrun-hpc/simrun/shm"

// The records of a communicator's collectives lie in a chain of pages, in the order of the calls. Pages grow
// with use, so that most collectives allocate and free nothing.

type pageHeader struct {
	next, released shm.Word
	arenas         shm.Word // the latest
	_              [lineSize - 24]byte
}

// An arena holds one member's short contributions, until their page is freed.
type arenaHeader struct {
	next shm.Offset
	size int
}

const (
	smallPage, pagePerMember, largestPage = 16 << 10, 2 << 10, 256 << 10
	busyPage                              = 32 // records
	largestArena, largestInArena          = 32 << 10, 2 << 10
)

// A page is one member's hold on one.
type page struct {
	at            shm.Offset
	records, used int
	users         int        // the member's collectives in flight, and one until it has moved on
	room, roomEnd shm.Offset // in its latest arena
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
		room := min(max(len(c.members)*pagePerMember, smallPage), largestPage)
		records = max(min(2*last.records, (room-c.pageSize(0))/collectiveSize(len(c.members))), 1)
	}
	c.page = &page{at: c.ep.Rank.Install(link, c.pageSize(records)), records: records, users: 1}
	if last != nil {
		c.releasePage(last)
	}
}

func (c *Comm) fromArena(p *page, size int) shm.Offset {
	size = (size + lineSize - 1) &^ (lineSize - 1)
	if p.room+shm.Offset(size) > p.roomEnd {
		whole := min(lineSize+size*(p.records-p.used+1), largestArena-lineSize)
		if p.records >= busyPage { // blocks of one size are reused sooner
			whole = largestArena - lineSize
		}
		at := c.ep.Rank.Lend(whole)
		*shm.At[arenaHeader](c.ep.segment, at) = arenaHeader{shm.Offset(shm.At[pageHeader](c.ep.segment, p.at).arenas.Swap(int64(at))), whole}
		p.room, p.roomEnd = at+lineSize, at+shm.Offset(whole)
	}
	p.room += shm.Offset(size)
	return p.room - shm.Offset(size)
}

func (c *Comm) releasePage(p *page) {
	if p.users--; p.users == 0 {
		c.leavePage(p)
	}
}

func (c *Comm) leavePage(p *page) {
	header := shm.At[pageHeader](c.ep.segment, p.at)
	if header.released.Add(1) < int64(len(c.members)) {
		return
	}
	for at := shm.Offset(header.arenas.Load()); at != 0; {
		arena := *shm.At[arenaHeader](c.ep.segment, at)
		c.ep.Rank.Job.Return(at, arena.size)
		at = arena.next
	}
	c.ep.segment.Free(p.at, c.pageSize(p.records))
}

func (c *Comm) slotsOf(at shm.Offset) []slot {
	return shm.Slice[slot](c.ep.segment, at+shm.Offset(collectiveSize(0)), len(c.members))
}
