package cgroup

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// groups says where a process's control groups are.
type groups struct {
	root    fs.FS
	folders map[string][]string // for each controller, the process's group and then the ancestors that it can see
}

// A hierarchy is one line of /proc/self/cgroup. That of version 2 names no controller, and has all that no other has.
type hierarchy struct {
	controllers []string
	group       string
}

const unified = ""

func groupsIn(root fs.FS) groups {
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup")
	mounts, _ := fs.ReadFile(root, "proc/self/mountinfo")
	hierarchies := map[string]hierarchy{}
	for line := range strings.Lines(string(memberships)) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3); len(fields) == 3 {
			h := hierarchy{strings.Split(fields[1], ","), fields[2]}
			for _, controller := range h.controllers {
				hierarchies[controller] = h
			}
		}
	}
	g := groups{root, map[string][]string{}}
	for _, controller := range []string{"cpu", "memory", "pids"} {
		h, found := hierarchies[controller]
		if !found {
			h, found = hierarchies[unified]
		}
		if found {
			g.folders[controller] = h.folders(string(mounts))
		}
	}
	return g
}

// folders goes up from the group to the top of a mount that holds it. A container's mount may start below the root.
func (h hierarchy) folders(mounts string) (folders []string) {
	for line := range strings.Lines(mounts) {
		place, system, _ := strings.Cut(line, " - ")
		if !strings.HasPrefix(system, "cgroup") {
			continue
		}
		fields := strings.Fields(place)
		if len(fields) < 5 || !h.isMountedAs(strings.Fields(system)) {
			continue
		}
		top, mountPoint := unescape(fields[3]), unescape(fields[4])
		below, err := filepath.Rel(top, h.group)
		if err != nil || !filepath.IsLocal(below) || strings.HasPrefix(h.group, "/..") {
			continue
		}
		for folders = nil; ; below = path.Dir(below) { // a later mount hides an earlier one
			if folders = append(folders, path.Join(".", mountPoint, below)); below == "." {
				break
			}
		}
	}
	return folders
}

// isMountedAs takes a mount's type, source and options.
func (h hierarchy) isMountedAs(system []string) bool {
	if h.controllers[0] == unified {
		return system[0] == "cgroup2"
	}
	return system[0] == "cgroup" && slices.Contains(strings.Split(system[len(system)-1], ","), h.controllers[0])
}

func unescape(field string) string {
	if !strings.Contains(field, `\`) {
		return field
	}
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace(field)
}
