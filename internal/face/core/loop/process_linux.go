package loop

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// A mapping is a line of /proc/self/maps.
type mapping struct {
	Range
	writable, shared bool
	name             string
}

func readMaps() (all []mapping) {
	text, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(text)) {
		var m mapping
		var mode string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &m.Start, &m.End, &mode); err != nil {
			return nil
		}
		const beforeName = 5
		m.writable, m.shared, m.name = strings.Contains(mode, "w"), strings.Contains(mode, "s"), strings.Join(strings.Fields(line)[beforeName:], " ")
		all = append(all, m)
	}
	return all
}

func find(maps []mapping, matches func(mapping) bool) Range {
	if i := slices.IndexFunc(maps, matches); i >= 0 {
		return maps[i].Range
	}
	return Range{}
}

func named(maps []mapping, name string) Range {
	return find(maps, func(m mapping) bool { return m.name == name })
}

// holding is the mapping around an address, or else begins there.
func holding(maps []mapping, address uintptr) Range {
	if r := find(maps, func(m mapping) bool { return m.Start <= address && address < m.End }); r.End != 0 {
		return r
	}
	return Range{address, address}
}

// isOpenToStrangers reports memory that something outside the job may write, or that shows valgrind to run the program.
func (m mapping) isOpenToStrangers() bool {
	return m.shared && !strings.HasPrefix(m.name, "/memfd:simrun") && !strings.HasSuffix(m.name, "/gconv-modules.cache") ||
		strings.Contains(m.name, "/vgpreload_")
}

// awaitsSignal reports whether a handler could end a loop, or whether the thread cannot be stepped.
func awaitsSignal(isPython bool) bool {
	const firstOfTheCLibrary = 32
	status, _ := os.ReadFile("/proc/self/status")
	field := func(name string) (value uint64) {
		_, rest, _ := strings.Cut(string(status), "\n"+name+":")
		if _, err := fmt.Sscanf(rest, "%x", &value); err != nil {
			return ^uint64(0)
		}
		return value
	}
	// Runtimes catch these only to say why they die.
	fatal := []syscall.Signal{
		syscall.SIGQUIT, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGSEGV,
		syscall.SIGPIPE, syscall.SIGXCPU, syscall.SIGXFSZ, syscall.SIGSYS, firstOfTheCLibrary, firstOfTheCLibrary + 1,
	}
	if isPython {
		fatal = append(fatal, syscall.SIGINT)
	}
	caught := field("SigCgt")
	for _, signal := range fatal {
		caught &^= 1 << (signal - 1)
	}
	return caught != 0 || field("TracerPid") != 0 || field("SigBlk")&(1<<(syscall.SIGTRAP-1)) != 0
}

// othersWait reports whether each of the program's other threads is in a futex without a time limit, as an idle pool's are.
func othersWait(claims []Claim) bool {
	const waits, waitsForBits, flags = 0, 9, 0x180
	tasks, err := os.ReadDir("/proc/self/task")
	return err == nil && !slices.ContainsFunc(tasks, func(task os.DirEntry) bool {
		id, _ := strconv.Atoi(task.Name())
		if id == syscall.Gettid() || slices.ContainsFunc(claims, func(c Claim) bool { return c.Thread == id }) {
			return false
		}
		var number, word, operation, value, limit uint64
		call, _ := os.ReadFile("/proc/self/task/" + task.Name() + "/syscall")
		_, err := fmt.Sscan(string(call), &number, &word, &operation, &value, &limit)
		operation &^= flags
		return err != nil || number != syscall.SYS_FUTEX || operation != waits && operation != waitsForBits || limit != 0
	})
}
