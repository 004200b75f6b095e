//go:build !unix

package job

import "time"

// processorTime takes the process to be always busy.
func processorTime() time.Duration { return time.Duration(time.Now().UnixNano()) }
