package mpi

import (
	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/native/internal/abi"
)

type infoObject struct {
	object
	*info.Info
}

func defineInfos() { infos.define(abi.MPI_INFO_ENV, &infoObject{Info: info.New()}) }

// hints returns an info argument, or nil for MPI_INFO_NULL.
func hints(h handle) *info.Info {
	if h == abi.MPI_INFO_NULL {
		return nil
	}
	return infos.get(h).Info
}

// newInfoHandle hands the user an info object, which nothing else may keep.
func newInfoHandle(in *info.Info) handle {
	if in == nil {
		return abi.MPI_INFO_NULL
	}
	return infos.handleOf(&infoObject{Info: in})
}
