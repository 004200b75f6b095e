package shmem

// The predefined handles are the first that each table gives out.
const ( //c:shmem_h
	invalid        = 0 // = SHMEM_CTX_INVALID
	defaultContext = 1 // = SHMEM_CTX_DEFAULT
)

// A handleTable never gives a handle out twice, so one that was destroyed stays recognisable.
type handleTable[T any] struct {
	live map[int]*T
	last int
}

func (t *handleTable[T]) add(object *T) int {
	if object == nil {
		return invalid
	}
	if t.live == nil {
		t.live = map[int]*T{}
	}
	t.last++
	t.live[t.last] = object
	return t.last
}

// get gives nil and no error for the invalid handle.
func (t *handleTable[T]) get(st *State, handle int, noun string) (*T, error) {
	switch object := t.live[handle]; {
	case object != nil || handle == invalid:
		return object, nil
	case handle > 0 && handle <= t.last:
		return nil, st.misuse("uses a %s that was destroyed", noun)
	}
	return nil, st.misuse("passes %#x as a %s, which was never made", handle, noun)
}
