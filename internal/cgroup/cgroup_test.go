package cgroup

import (
	"testing"
	"testing/fstest"
)

const (
	mountsOfV2 = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
	mountsOfV1 = "31 22 0:27 / /cg/set rw - cgroup cgroup rw,cpuset\n32 22 0:28 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n" +
		"33 22 0:29 / /cg/memory rw - cgroup cgroup rw,memory\n34 22 0:30 / /cg/unified rw - cgroup2 cgroup2 rw\n"
)

func TestLimits(t *testing.T) {
	none := Limits{Unlimited, Unlimited, Unlimited}
	for name, c := range map[string]struct {
		groups, mounts string
		files          map[string]string
		want           Limits
		kills          int
	}{
		"no groups": {want: none},
		"version 2 without limits": {"0::/a\n", mountsOfV2, map[string]string{
			"cg/a/cpu.max": "max 100000\n", "cg/a/memory.max": "max\n", "cg/a/pids.max": "max\n",
		}, none, 0},
		"version 2, where an ancestor is tighter": {"0::/job/step:0/task\n", mountsOfV2, map[string]string{
			"cg/job/cpu.max": "250000 100000\n", "cg/job/step:0/cpu.max": "400000 50000\n", "cg/job/pids.max": "64\n",
			"cg/job/memory.max": "4096\n", "cg/job/step:0/memory.max": "8192\n", "cg/job/step:0/memory.events": "oom 5\noom_kill 3\n",
		}, Limits{2, 4096, 64}, 3},
		"version 2 with swap, in a namespace": {"0::/\n", mountsOfV2, map[string]string{
			"cg/cpu.max": "10000 100000\n", "cg/memory.max": "4096\n", "cg/memory.swap.max": "1024\n", "proc/meminfo": "SwapTotal: 8 kB\n",
		}, Limits{1, 5120, Unlimited}, 0},
		"version 1 without limits": {"4:memory:/\n1:cpu,cpuacct:/\n0::/\n", mountsOfV1, map[string]string{
			"cg/cpu/cpu.cfs_quota_us": "-1\n", "cg/cpu/cpu.cfs_period_us": "100000\n", "cg/memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, none, 0},
		"version 1 beside version 2": {"4:memory:/m/n\n3:cpuset:/\n1:cpu,cpuacct:/c\n0::/u\n", mountsOfV1, map[string]string{
			"cg/cpu/c/cpu.cfs_quota_us": "300000\n", "cg/cpu/c/cpu.cfs_period_us": "100000\n", "cg/unified/u/pids.max": "9\n",
			"cg/memory/m/memory.limit_in_bytes": "4096\n", "cg/memory/m/memory.memsw.limit_in_bytes": "6144\n", "proc/meminfo": "SwapTotal: 8 kB\n",
			"cg/memory/m/n/memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 2\n",
		}, Limits{3, 6144, 9}, 2},
		"a mount that starts at the container's group": {"4:memory:/docker/a b\n", `33 22 0:29 /docker/a\040b /cg ro - cgroup cgroup rw,memory`, map[string]string{
			"cg/memory.limit_in_bytes": "4096\n", "proc/meminfo": "SwapTotal: 1 kB\n",
		}, Limits{Unlimited, 5120, Unlimited}, 0},
		"a group outside the mount":     {"0::/other\n", "30 22 0:26 /some /cg rw - cgroup2 none rw\n", map[string]string{"cg/memory.max": "1\n"}, none, 0},
		"a group outside the namespace": {"0::/../other\n", mountsOfV2, map[string]string{"cg/memory.max": "1\n"}, none, 0},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.groups)}, "proc/self/mountinfo": {Data: []byte(c.mounts)}}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		g := groupsIn(root)
		if got, kills := g.limits(), g.memoryKills(); got != c.want || kills != c.kills {
			t.Errorf("%s: got %+v and %d kills, want %+v and %d", name, got, kills, c.want, c.kills)
		}
	}
}
