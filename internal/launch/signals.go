package launch

import (
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

var (
	// endingSignals are passed on to the ranks, and end the job.
	endingSignals = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
	// userSignals are only passed on.
	userSignals = []syscall.Signal{syscall.SIGUSR1, syscall.SIGUSR2}
)

// catch takes the signals above and the given ones, except those that the user has chosen to
// ignore, as nohup does.
func catch(more ...syscall.Signal) chan os.Signal {
	caught := make(chan os.Signal, 16)
	for _, s := range slices.Concat(endingSignals, userSignals, more) {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	return caught
}

func signalStatus(s syscall.Signal) int { return 128 + int(s) }

func signalName(s syscall.Signal) string {
	return fmt.Sprintf("signal %d (%s, %s)", int(s), unix.SignalName(s), s)
}
