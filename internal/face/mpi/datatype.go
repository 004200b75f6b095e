package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/attr"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

type dtype struct {
	object
	*datatype.Type
	committed  bool
	attributes attr.Set
	name       *string // nil until one is set
	recipe     *recipe // nil for a named type
}

func builtInDatatype(h handle) *dtype {
	code := datatype.Code(h - abi.MPI_DATATYPE_NULL)
	if t := datatype.ByCode(code); t != nil && h == abi.MPI_DATATYPE_NULL+handle(code) {
		return &dtype{Type: t, committed: true}
	}
	return nil
}

func (st *State) namedType(t *datatype.Type) *dtype {
	return st.datatypes.find(abi.MPI_DATATYPE_NULL + handle(t.Code()))
}

// alias gives t as a query returns it: if it is derived, as a new object that the user must free.
func (t *dtype) alias() *dtype {
	if t.Predefined() {
		return t
	}
	return &dtype{Type: t.Type, committed: t.committed, recipe: t.recipe}
}

func mpiTypeCommit(c *call, t *dtype) (*dtype, error) {
	t.committed = true
	c.cache.rememberLayout(t)
	return t, nil
}

func mpiTypeFree(c *call, t *dtype) (*dtype, error) {
	if t.Predefined() {
		predefined := fault.New(fault.Type, "%s is predefined, and cannot be freed", t.Name())
		if t.recipe != nil { // a Fortran kind
			predefined = predefined.SurvivedBy(fault.MPICH, "argument")
		}
		return nil, c.rank.Forgive(predefined)
	}
	c.datatypes.checkFreeable(t)
	if err := t.attributes.Clear(t.handle); err != nil {
		return nil, err
	}
	c.datatypes.remove(t)
	return nil, nil
}

func mpiTypeSize(_ *call, t *dtype) (int, error) { return t.Size(), nil }

func mpiTypeGetExtent(_ *call, t *dtype) (lowerBound, extent int, err error) {
	return t.LowerBound(), t.Extent(), nil
}

func mpiTypeGetTrueExtent(_ *call, t *dtype) (lowerBound, extent int, err error) {
	return t.TrueLowerBound(), t.TrueExtent(), nil
}

func mpiTypeSetName(_ *call, t *dtype, name string) error {
	t.name = &name
	return nil
}

func mpiTypeGetName(c *call, h handle, out chars) (int, error) {
	name := c.datatypes.nullName
	if h != c.datatypes.null {
		switch t := c.datatypes.get(h); {
		case t.name != nil:
			name = *t.name
		case t.recipe == nil:
			name = t.Name()
		default:
			name = ""
		}
	}
	return c.writeText(out, name, abi.MPI_MAX_OBJECT_NAME), nil
}

func mpiGetAddress(_ *call, location address) (int, error) { return int(location), nil }
