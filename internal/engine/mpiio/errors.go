package mpiio

import (
	"errors"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/fault"
)

// systemFault gives an error from the operating system its MPI class.
func systemFault(err error) error {
	if err == nil {
		return nil
	}
	class := fault.IO
	switch errno, _ := errors.AsType[syscall.Errno](err); errno {
	case syscall.EFAULT:
		return fault.New(fault.Buffer, "the buffer is not in mapped memory (%v)", err)
	case syscall.ENOENT:
		class = fault.NoSuchFile
	case syscall.EEXIST:
		class = fault.FileExists
	case syscall.EACCES, syscall.EPERM:
		class = fault.Access
	case syscall.ENOSPC, syscall.EFBIG:
		class = fault.NoSpace
	case syscall.EDQUOT:
		class = fault.Quota
	case syscall.EROFS:
		class = fault.ReadOnly
	case syscall.ENAMETOOLONG, syscall.ENOTDIR, syscall.EISDIR, syscall.ELOOP:
		class = fault.BadFile
	case syscall.ETXTBSY, syscall.EBUSY:
		class = fault.FileInUse
	}
	return fault.Failed(class, "%v", err)
}
