package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A recipe is the call that made a datatype, as MPI_Type_get_contents reports it.
type recipe struct {
	combiner                    int
	large                       bool
	integers, addresses, counts []int
	types                       []*dtype
	build                       func(types []*datatype.Type) (*datatype.Type, error)
}

func (c *call) recipe(combiner int, types ...*dtype) *recipe {
	for _, t := range types {
		t.held = true
	}
	return &recipe{combiner: combiner, large: c.large, types: types}
}

// withIntegers records arguments that are ints in both forms of a constructor.
func (r *recipe) withIntegers(values ...int) *recipe {
	r.integers = append(r.integers, values...)
	return r
}

// withNumbers records arguments that are ints, but large counts in the _c form.
func (r *recipe) withNumbers(values ...int) *recipe {
	if !r.large {
		return r.withIntegers(values...)
	}
	r.counts = append(r.counts, values...)
	return r
}

// withAddresses records arguments that are addresses, but large counts in the _c form.
func (r *recipe) withAddresses(values ...int) *recipe {
	if r.large {
		return r.withNumbers(values...)
	}
	r.addresses = append(r.addresses, values...)
	return r
}

func (r *recipe) derive(build func(old *datatype.Type) (*datatype.Type, error)) (*dtype, error) {
	return r.deriveFromAll(func(types []*datatype.Type) (*datatype.Type, error) { return build(types[0]) })
}

func (r *recipe) deriveFromAll(build func(types []*datatype.Type) (*datatype.Type, error)) (*dtype, error) {
	r.build = build
	made, err := r.follow(func(t *dtype) *datatype.Type { return t.Type })
	return &dtype{Type: made, recipe: r}, err
}

func (r *recipe) follow(ingredient func(*dtype) *datatype.Type) (*datatype.Type, error) {
	types := make([]*datatype.Type, len(r.types))
	for i, t := range r.types {
		types[i] = ingredient(t)
	}
	return r.build(types)
}

// external gives the layout of t in an external32 file. Displacements in items scale with the elements,
// and those in bytes do not, so the type has to be built anew.
func (t *dtype) external() *datatype.Type {
	if t.Predefined() {
		return t.External()
	}
	made, err := t.recipe.follow((*dtype).external)
	check(err)
	return made
}

func (c *call) recipeOf(t *dtype) *recipe {
	if t.recipe == nil {
		return &recipe{combiner: abi.MPI_COMBINER_NAMED}
	}
	if len(t.recipe.counts) > 0 && !c.large {
		refuse(fault.Type, "the datatype was made with large counts, so only %s_c can describe it", c.name)
	}
	return t.recipe
}

func mpiTypeGetEnvelope(c *call, t *dtype, integers, addresses, counts, types ints) (int, error) {
	r := c.recipeOf(t)
	integers.set(len(r.integers))
	addresses.set(len(r.addresses))
	types.set(len(r.types))
	if c.large {
		counts.set(len(r.counts))
	}
	return r.combiner, nil
}

func mpiTypeGetContents(c *call, t *dtype, maxIntegers, maxAddresses, maxCounts, maxTypes int,
	integers, addresses, counts ints, types address) error {
	r := c.recipeOf(t)
	if t.recipe == nil {
		return fault.New(fault.Type, "%s is a named type, and has no contents", t.Name())
	}
	if maxIntegers < len(r.integers) || maxAddresses < len(r.addresses) || c.large && maxCounts < len(r.counts) || maxTypes < len(r.types) {
		return fault.New(fault.Arg, "the arrays are too short for %d integers, %d addresses, %d large counts and %d datatypes",
			len(r.integers), len(r.addresses), len(r.counts), len(r.types))
	}
	integers.write(r.integers)
	addresses.write(r.addresses)
	counts.write(r.counts)
	handles := array[handle](types, "array_of_datatypes", len(r.types))
	for i, old := range r.types {
		handles[i] = c.datatypes.handleOf(old.alias())
	}
	return nil
}
