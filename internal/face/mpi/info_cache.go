package mpi

import "slices"

// rememberPair lets C read and replace the value of a short key.
func (st *State) rememberPair(o *infoObject, key, value string) {
	if st.cache == nil || st.infos.shared {
		return
	}
	st.cache.usedPairs = true
	entry := &st.cache.pairs[cacheIndex(o.handle, len(key)+int(key[len(key)-1]), len(st.cache.pairs))]
	if len(key) > len(entry.key) || len(value) >= len(entry.value) {
		return
	}
	if entry.changed {
		st.infos.find(entry.owner).takeChanges()
	}
	entry.handle, entry.owner = o.handle, o.handle
	entry.keyLength, entry.length = uint8(copy(entry.key[:], key)), uint8(copy(entry.value[:], value))
	if entry.value[len(value)] = 0; !slices.Contains(o.cached, entry) {
		o.cached = append(o.cached, entry)
	}
}

func (o *infoObject) takeChanges() {
	for _, entry := range o.cached {
		if entry.changed && entry.owner == o.handle {
			entry.changed = false
			check(o.pairs.Set(string(entry.key[:entry.keyLength]), string(entry.value[:entry.length])))
		}
	}
}

// forget comes before Go changes a key, or with no key before the object is freed.
func (o *infoObject) forget(key string) {
	o.cached = slices.DeleteFunc(o.cached, func(entry *cachedPair) bool {
		if entry.owner == o.handle && (key == "" || key == string(entry.key[:entry.keyLength])) {
			entry.handle, entry.owner, entry.changed = 0, 0, false
		}
		return entry.owner != o.handle
	})
}
