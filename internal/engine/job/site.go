package job

import (
	"strings"
	"sync"

	"github.com/simrun-hpc/simrun/internal/engine/stored"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
	"github.com/simrun-hpc/simrun/shm"
)

// A Site names a call and its place in the user's program, to any process of the job. Zero is unknown.
type Site shm.Offset

type siteKey struct {
	call
	place string // for a call without a pc
}

type cachedSite struct {
	call call
	site Site
}

// siteTable remembers the sites that this process has put in the segment.
type siteTable struct {
	mutex sync.RWMutex
	sites map[siteKey]Site
}

// Site is the call that the rank is in.
func (r *Rank) Site() Site {
	recent := &r.recentSites[r.call.pc*0x9e3779b1>>16%uintptr(len(r.recentSites))]
	if r.call == recent.call && r.call.pc != 0 {
		return recent.site
	}
	key := siteKey{call: r.call}
	if key.pc == 0 {
		key.place = r.locate()
	}
	table := &r.Job.sites
	table.mutex.RLock()
	site, known := table.sites[key]
	table.mutex.RUnlock()
	if !known {
		site = r.addSite(key)
	}
	*recent = cachedSite{r.call, site}
	return site
}

// SiteAt is the site of something other than a call, such as a store.
func (r *Rank) SiteAt(name string, pc uintptr) Site {
	current := r.call
	r.call = call{name, pc}
	site := r.Site()
	r.call = current
	return site
}

func (r *Rank) locate() string {
	if r.Face == nil {
		return ""
	}
	return r.Face.Locate(r.call.pc)
}

func (r *Rank) addSite(key siteKey) Site {
	j, place := r.Job, key.place
	if key.pc != 0 {
		place = r.locate()
	}
	text, err := stored.Copy(j.Segment, []byte(key.name+"\x00"+place))
	r.MustFit(err)
	at := r.Alloc(shm.SizeOf[stored.Bytes](1))
	*shm.At[stored.Bytes](j.Segment, at) = text
	j.sites.mutex.Lock()
	defer j.sites.mutex.Unlock()
	j.sites.sites[key] = Site(at)
	return Site(at)
}

func (j *Job) siteText(site Site) []byte {
	return shm.At[stored.Bytes](j.Segment, shm.Offset(site)).In(j.Segment)
}

// Describe gives a site's call and its "file:line". It may read debug information, which is slow.
func (j *Job) Describe(site Site) (call, place string) {
	if site == 0 {
		return "", ""
	}
	call, place = j.Unresolved(site)
	return call, source.Resolve(place)
}

// Unresolved is Describe without the debug information: the place is as Locate gave it.
func (j *Job) Unresolved(site Site) (call, place string) {
	call, place, _ = strings.Cut(string(j.siteText(site)), "\x00")
	return call, place
}

// Side words one rank's call for a finding. The detail follows the call's name.
func (j *Job) Side(id ID, site Site, detail string) finding.Side {
	call, place := j.Describe(site)
	return finding.Side{Who: j.Name(id), What: strings.TrimSpace(call + " " + detail), Where: place}
}

// Side words the call that the rank is in. It needs no shared memory, which may have run out.
func (r *Rank) Side(detail string) finding.Side {
	return finding.Side{Who: r.Job.Name(r.ID), What: strings.TrimSpace(r.call.name + " " + detail), Where: source.Resolve(r.locate())}
}
