package job

import (
	"strings"
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/stored"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
	"github.com/simrun-hpc/simrun/shm"
)

const (
	// MaxStack is the most frames that a face gives of either kind, native or interpreted.
	MaxStack = 128
	// maxSites bounds the memory of a program that keeps finding new ways to a call. Later sites have no callers.
	maxSites = 1 << 18
)

// A Site names a call, its place in the user's program and perhaps its callers, to any process of the job. Zero is unknown.
type Site shm.Offset

type siteRecord struct {
	text   stored.Bytes // the call's name, a zero, and its place
	caller Site
}

type siteKey struct {
	call
	place  string // for a call without a pc
	caller Site
}

type siteOfCall struct {
	cachedSite
	number int
}

type cachedSite struct {
	call call
	site Site
}

// A ProgramCopy lies at some distance from the first rank's. The same place in each is one site.
type ProgramCopy struct{ Start, Size, FromFirst uintptr }

// siteTable remembers the sites that this process has put in the segment.
type siteTable struct {
	mutex   sync.RWMutex
	sites   map[siteKey]Site
	byStack map[string]Site
}

// Site is the call that the rank is in. It has its callers only in a strict job, since finding them takes time.
func (r *Rank) Site() Site {
	if recent := r.recentSite(r.call.pc); recent.call.pc == r.call.pc && r.call.pc != 0 && !r.strict &&
		unsafe.StringData(recent.call.name) == unsafe.StringData(r.call.name) && len(recent.call.name) == len(r.call.name) {
		return recent.site
	}
	return r.findSite()
}

func (r *Rank) findSite() Site {
	if r.strict {
		return r.strictSite()
	}
	return r.siteOf(r.call)
}

// The cache of a rank's sites grows with its misses, since a job may have very many ranks.
const fewSites, manySites = 8, 512

func (r *Rank) recentSite(pc uintptr) *cachedSite {
	return &r.recentSites[int(pc*0x9e3779b1>>16)&(len(r.recentSites)-1)]
}

// strictSite looks at the stack once in a call, though each check and each step asks.
func (r *Rank) strictSite() Site {
	if known := &r.siteOfCall; r.number == 0 || known.number != r.number || known.call != r.call {
		known.cachedSite, known.number = cachedSite{r.call, r.SiteWithCallers()}, r.number
	}
	return r.siteOfCall.site
}

// SiteWithCallers is Site for a call that is being reported.
func (r *Rank) SiteWithCallers() Site {
	if r.stack = r.currentStack(r.stack[:0]); len(r.stack) == 0 {
		return r.siteOf(r.call)
	}
	return r.SiteAt(r.call.name, r.stack...)
}

func (r *Rank) currentStack(buffer []uintptr) []uintptr {
	if r.Face == nil {
		return nil
	}
	return r.Face.Stack(r.call.pc, buffer)
}

// SiteAt is the site of something other than the current call, such as a store. Its stack is innermost first.
func (r *Rank) SiteAt(name string, stack ...uintptr) Site {
	if len(stack) == 1 {
		return r.siteOf(call{name, stack[0]})
	}
	table := &r.Job.sites
	r.stackKey = append(append(r.stackKey[:0], name...), unsafe.Slice((*byte)(unsafe.Pointer(&stack[0])), len(stack)*int(unsafe.Sizeof(stack[0])))...)
	table.mutex.RLock()
	site, known := table.byStack[string(r.stackKey)]
	full := len(table.sites) >= maxSites
	table.mutex.RUnlock()
	if known {
		return site
	} else if full {
		return r.siteOf(call{name, stack[0]})
	}
	for depth := len(stack) - 1; depth > 0; depth-- {
		site = r.intern(siteKey{call: call{"", stack[depth]}, caller: site})
	}
	site = r.intern(siteKey{call: call{name, stack[0]}, caller: site})
	table.mutex.Lock()
	defer table.mutex.Unlock()
	table.byStack[string(r.stackKey)] = site
	return site
}

func (r *Rank) siteOf(c call) Site {
	if recent := r.recentSite(c.pc); c == recent.call && c.pc != 0 {
		return recent.site
	}
	if c.pc != 0 {
		if r.siteMisses++; r.siteMisses == manySites {
			r.recentSites = make([]cachedSite, manySites)
		}
	}
	key := siteKey{call: c}
	if c.pc == 0 {
		key.place = r.locate(0)
	}
	site := r.intern(key)
	*r.recentSite(c.pc) = cachedSite{c, site}
	return site
}

func (r *Rank) locate(pc uintptr) string {
	if r.Face == nil {
		return ""
	}
	return r.Face.Locate(pc)
}

func (r *Rank) intern(key siteKey) Site {
	j := r.Job
	if key.pc-r.Copy.Start < r.Copy.Size {
		key.pc -= r.Copy.FromFirst
	}
	j.sites.mutex.RLock()
	site, known := j.sites.sites[key]
	j.sites.mutex.RUnlock()
	if known {
		return site
	}
	record := siteRecord{text: r.textOf(key), caller: key.caller}
	site = Site(r.Alloc(shm.SizeOf[siteRecord](1)))
	*j.siteRecord(site) = record
	j.sites.mutex.Lock()
	defer j.sites.mutex.Unlock()
	if first, raced := j.sites.sites[key]; raced { // two goroutine ranks
		return first
	}
	j.sites.sites[key] = site
	return site
}

func (r *Rank) textOf(key siteKey) stored.Bytes {
	if key.caller != 0 {
		return r.Job.siteRecord(r.siteOf(key.call)).text
	}
	if key.pc != 0 {
		key.place = r.locate(key.pc)
	}
	text, err := stored.Copy(r.Job.Segment, []byte(key.name+"\x00"+key.place))
	r.MustFit(err)
	return text
}

func (j *Job) siteRecord(site Site) *siteRecord {
	return shm.At[siteRecord](j.Segment, shm.Offset(site))
}

// Describe gives a site's call and the user's "file:line". It may read debug information, which is slow.
func (j *Job) Describe(site Site) (call, place string) {
	call, stack := j.Unresolved(site)
	return call, source.Resolve(stack)
}

// Unresolved is Describe without the debug information: it gives a stack for package source.
func (j *Job) Unresolved(site Site) (call, stack string) {
	var places []string
	for ; site != 0; site = j.siteRecord(site).caller {
		name, place, _ := strings.Cut(string(j.siteRecord(site).text.In(j.Segment)), "\x00")
		call, places = call+name, append(places, place)
	}
	return call, strings.Join(places, source.Separator)
}

// Side words one rank's call for a finding. The detail follows the call's name.
func (j *Job) Side(id ID, site Site, detail string) finding.Side {
	call, stack := j.Unresolved(site)
	return j.side(id, call, detail, stack)
}

// Side words the call that the rank is in. It needs no shared memory, which may have run out.
func (r *Rank) Side(detail string) finding.Side {
	stack := r.currentStack(nil)
	if len(stack) == 0 {
		stack = []uintptr{r.call.pc}
	}
	places := make([]string, len(stack))
	for i, pc := range stack {
		places[i] = r.locate(pc)
	}
	return r.Job.side(r.ID, r.call.name, detail, strings.Join(places, source.Separator))
}

func (j *Job) side(id ID, call, detail, stack string) finding.Side {
	return finding.Side{Who: j.Name(id), What: strings.TrimSpace(call + " " + detail)}.At(source.Frames(stack))
}
