package job

import "syscall"

func threadID() int { return syscall.Gettid() }
