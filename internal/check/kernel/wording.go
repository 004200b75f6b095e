package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// argumentFor finds the pointer from which a party has most likely come to an address.
func (p party) argumentFor(r *region, address uintptr) (best Argument) {
	if p.block == nil {
		return best
	}
	for _, a := range p.block.launch.Arguments {
		if a.Address-r.Start <= r.Size && (best.Name == "" || a.Address <= address && (a.Address > best.Address || best.Address > address)) {
			best = a
		}
	}
	return best
}

var kindNames = [...]string{
	device.Private: "device memory", device.Managed: "managed memory", device.Symmetric: "symmetric memory",
	device.Pinned: "pinned memory", device.Registered: "registered memory",
}

// describe words a region, by the name that the first party to have one gives it.
func (c *Checker) describe(r *region, offset uintptr, parties ...party) string {
	switch r.kind {
	case shared:
		return strings.TrimSpace("the shared memory " + r.Name)
	case static:
		return "the variable " + r.Name
	case exposed:
		return r.Name
	case fromKernel:
		return "a kernel's own allocation"
	}
	for _, p := range parties {
		if a := p.argumentFor(r, r.Start+offset); a.Name != "" {
			return "the " + kindNames[r.allocation.Kind] + " at " + a.Name
		}
	}
	return kindNames[r.allocation.Kind]
}

// side words an access to the bytes at an offset, which may lie outside the region.
func (c *Checker) side(p party, r *region, offset, size uintptr) finding.Side {
	first, name := int(offset), r.Name
	if a := p.argumentFor(r, r.Start+offset); a.Name != "" {
		first, name = int(r.Start+offset-a.Address), a.Name
	}
	detail := fmt.Sprintf("bytes %d..%d", first, first+int(size)-1)
	if name != "" && r.kind != exposed {
		detail += " of " + name
	}
	switch s := p.site; {
	case s.host == inKernel || s.host == byHost:
		detail = "of " + detail
	case s.act.writes():
		detail = "writes " + detail
	default:
		detail = "reads " + detail
	}
	side := c.rank.Job.Side(c.rank.ID, c.name(p.site), detail)
	if p.block != nil {
		k := p.block.launch.kernel
		if place := c.placeOf(p); place == p.block.launch.Callers {
			side = side.At(c.stackOf(place))
		}
		side.Who, side.What = k.Who(p.block.index, p.thread), side.What+" in kernel "+k.Name
		if last := len(side.Stack) - 1; last >= 0 && strings.HasSuffix(side.Stack[last].Function, "lambda") { // as which its body is compiled
			side.Stack[last].Function = k.Name
		}
	}
	return side
}

// placeOf is that of an access or, in a kernel that is all a library's, as CUB's are, that of the user's call.
func (c *Checker) placeOf(p party) job.Site {
	place := c.name(p.site)
	if p.block != nil && p.block.launch.Callers != 0 && !c.isUsers(place) && c.isUsers(p.block.launch.Callers) {
		return p.block.launch.Callers
	}
	return place
}

func (c *Checker) stackOf(place job.Site) []finding.Frame {
	return c.rank.Job.Side(c.rank.ID, place, "").Stack
}

func (c *Checker) isUsers(place job.Site) bool {
	return slices.ContainsFunc(c.stackOf(place), func(f finding.Frame) bool { return !f.System })
}

// background words the launches and the allocation.
func (c *Checker) background(r *region, parties ...party) (sides []finding.Side) {
	var launches []*Launch
	for _, p := range parties {
		if p.block != nil && !slices.Contains(launches, p.block.launch) && c.placeOf(p) != p.block.launch.Callers {
			launches = append(launches, p.block.launch)
			sides = append(sides, p.block.launch.kernel.LaunchSide())
		}
	}
	if r != nil && r.allocation.Site != 0 {
		sides = append(sides, c.rank.Job.Side(c.rank.ID, r.allocation.Site, "allocated it"))
	}
	for i := range sides {
		sides[i].Incidental = true
	}
	return sides
}

func (c *Checker) report(k *conflict) {
	c.reported[[2]*site{k.first.site, k.second.site}] = true
	c.races.File(c.placeOf(k.first), c.placeOf(k.second), func() *finding.Finding {
		verb := "read and write"
		if k.first.site.act.writes() && k.second.site.act.writes() {
			verb = "write"
		}
		f := &finding.Finding{
			Headline: fmt.Sprintf("%s %s the same bytes of %s", c.who(k), verb, c.describe(k.region, k.offset, k.second, k.first)),
			Sides:    []finding.Side{c.side(k.first, k.region, k.offset, k.size), c.side(k.second, k.region, k.offset, k.size)},
		}
		f.Sides = append(f.Sides, c.background(k.region, k.first, k.second)...)
		for _, line := range k.advice() {
			f.Advice = append(f.Advice, c.program.Spell(line))
		}
		return f
	})
}

func (k *conflict) inOneLaunch() bool {
	return k.first.block != nil && k.second.block != nil && k.first.block.launch == k.second.block.launch
}

func (c *Checker) who(k *conflict) string {
	if k.inOneLaunch() {
		return "two threads of kernel " + k.first.block.launch.kernel.Name
	}
	return c.subject(k.first) + " and " + c.subject(k.second)
}

func (c *Checker) subject(p party) string {
	switch {
	case p.block != nil:
		return "kernel " + p.block.launch.kernel.Name
	case p.site.host == byHost:
		return "the host"
	}
	call, _ := c.rank.Job.Unresolved(c.name(p.site))
	return call
}

func (k *conflict) advice() []string {
	first, second := k.first.site, k.second.site
	switch {
	case first.act.isAtomic() && second.act.isAtomic():
		return []string{"An atomic excludes only the threads in its scope, and these two are not in each other's.", "Use " + [...]string{
			Wave: "a wider scope.", Block: "the block's scope, or a wider one.", Device: "the device's scope: the form without _block.", System: "the system's scope: the form with _system.",
		}[k.scope]}
	case k.signalled && first.act.writes() && !first.act.isAtomic() && (k.scope >= Device || !k.region.isShared() && k.first.block.signalledBy != 0):
		return []string{"The first thread raises a flag after its store, with no fence of a wide enough scope in between.", "Call " + fenceFor(k.scope) + " after the store and before the flag."}
	case !k.inOneLaunch():
		return k.adviceBetweenLaunches()
	case first.act.isAtomic() != second.act.isAtomic() && k.scope >= Device:
		return []string{"Nothing orders the plain access and the atomic.", "Make both atomic, or leave the plain one to another kernel."}
	case first.act.isAtomic() != second.act.isAtomic():
		return []string{"Nothing orders the plain access and the atomic.", "Put __syncthreads between them, or make both atomic."}
	case k.scope == Wave && k.first.block.launch.Lockstep:
		return []string{"The lanes of a wave keep step only in volatile and atomic accesses.", "Put __syncthreads or __syncwarp between the two, or make the update atomic."}
	case k.scope == Wave && k.first.block.launch.WaveSize > 1:
		return []string{"The lanes of a warp do not keep step, even in volatile accesses.", "Put __syncthreads or __syncwarp between the two, or make the update atomic."}
	case k.scope <= Block:
		return []string{"No barrier lies between the two.", "Put __syncthreads between them, or make the update atomic."}
	}
	return []string{"Blocks run in any order, and at once.", "Make the update atomic, give each block its own bytes, or split the kernel in two."}
}

func fenceFor(scope Scope) string {
	if scope == System {
		return "__threadfence_system"
	}
	return "__threadfence"
}

func (k *conflict) adviceBetweenLaunches() []string {
	if k.first.site.host == byHost || k.second.site.host == byHost {
		return []string{"A launch, or an asynchronous copy or fill, returns before its work is done.", "Synchronize its stream before the host touches the memory."}
	}
	if k.first.block != nil && k.second.block != nil {
		return []string{"They are in different streams, and nothing orders the two.", "Use one stream, or record an event in the first and pass it to hipStreamWaitEvent."}
	}
	return []string{
		"Nothing orders the two. A launch returns before its work is done, and so may hipMemset or a copy within the device. MPI knows nothing of streams.",
		"Queue both in one stream, join their streams with an event, or synchronize the first before the second.",
	}
}
