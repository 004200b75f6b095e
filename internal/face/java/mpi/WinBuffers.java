package mpi;

import java.nio.Buffer;
import java.util.*;

/** Keeps the buffers of one-sided operations from the collector until the operations are complete at the origin. */
abstract class WinBuffers extends Handle {
    private final Map<Integer, Set<Buffer>> byTarget = new HashMap<>();

    synchronized void keep(int target, Buffer[] buffers) {
        Set<Buffer> kept = byTarget.get(target);
        if (kept == null) byTarget.put(target, kept = Collections.newSetFromMap(new IdentityHashMap<>(2)));
        Collections.addAll(kept, buffers);
    }

    // These come before the call that completes the operations, since another thread may start more during it.
    // The caller holds the result until that call has returned.

    synchronized Object takeBuffers(int target) {
        return byTarget.remove(target);
    }

    synchronized Object takeAllBuffers() {
        Object all = byTarget.values().toArray();
        byTarget.clear();
        return all;
    }
}
