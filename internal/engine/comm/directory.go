package comm

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/shm"
)

// Prefixes of the directory's keys.
const (
	portKey    = "port "
	serviceKey = "service "
)

// A directory is the job's list of open ports and published names.
type directory struct {
	ep   *Endpoint
	list *directoryList
}

type directoryList struct {
	lock  shm.Mutex
	first shm.Offset
}

// A directoryEntry is followed by its key and its value.
type directoryEntry struct {
	next               shm.Offset
	owner              job.ID
	keySize, valueSize int
}

func (ep *Endpoint) directory() directory {
	ep.Rank.Escape(search.UsesPorts)
	return directory{ep, job.Shared[directoryList](ep.Rank, job.RootDirectory)}
}

func (d directory) entry(at shm.Offset) (e *directoryEntry, text []byte) {
	e = shm.At[directoryEntry](d.ep.segment, at)
	return e, shm.Slice[byte](d.ep.segment, at+shm.Offset(shm.SizeOf[directoryEntry](1)), e.keySize+e.valueSize)
}

// link is the offset that leads to a key's entry, or the zero at the end of the list.
func (d directory) link(key string) *shm.Offset {
	link := &d.list.first
	for *link != 0 {
		e, text := d.entry(*link)
		if string(text[:e.keySize]) == key {
			break
		}
		link = &e.next
	}
	return link
}

// add reports whether the key was new.
func (d directory) add(key, value string) bool {
	d.list.lock.Lock()
	defer d.list.lock.Unlock()
	link := d.link(key)
	if *link != 0 {
		return false
	}
	*link = d.ep.Rank.Alloc(shm.SizeOf[directoryEntry](1) + len(key) + len(value))
	*shm.At[directoryEntry](d.ep.segment, *link) = directoryEntry{0, d.ep.Rank.ID, len(key), len(value)}
	_, text := d.entry(*link)
	copy(text, key+value)
	return true
}

// find gives an owner of 0 for a missing key.
func (d directory) find(key string) (value string, owner job.ID) {
	d.list.lock.Lock()
	defer d.list.lock.Unlock()
	at := *d.link(key)
	if at == 0 {
		return "", 0
	}
	e, text := d.entry(at)
	return string(text[e.keySize:]), e.owner
}

func (d directory) remove(key string) bool {
	d.list.lock.Lock()
	defer d.list.lock.Unlock()
	link := d.link(key)
	at := *link
	if at == 0 {
		return false
	}
	e, text := d.entry(at)
	*link = e.next
	d.ep.segment.Free(at, shm.SizeOf[directoryEntry](1)+len(text))
	return true
}
