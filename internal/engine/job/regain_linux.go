package job

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"syscall"
)

// regain gives a descriptor of the segment. A wrapper may have closed the inherited one for its child, as Python's
// subprocess does, but still holds it itself.
func regain(fd int) int {
	for process := "self"; ; {
		path := fmt.Sprintf("/proc/%s/fd/%d", process, fd)
		if name, _ := os.Readlink(path); strings.HasPrefix(name, "/memfd:simrun") {
			if process == "self" {
				return fd
			}
			if opened, err := syscall.Open(path, syscall.O_RDWR|syscall.O_CLOEXEC, 0); err == nil {
				return opened
			}
		}
		status, _ := os.ReadFile("/proc/" + process + "/status")
		_, rest, found := bytes.Cut(status, []byte("\nPPid:"))
		if _, err := fmt.Sscan(string(rest), &process); !found || err != nil {
			return fd
		}
		if environment, _ := os.ReadFile("/proc/" + process + "/environ"); !bytes.Contains(environment, []byte(Variable+"=")) {
			return fd // the launcher, which may hold other jobs
		}
	}
}
