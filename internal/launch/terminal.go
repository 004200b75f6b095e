package launch

import (
	"os"

	"golang.org/x/sys/unix"
)

// IsTerminal asks for the window's size, since that request has one name on every system.
func IsTerminal(file *os.File) bool {
	_, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ)
	return err == nil
}
