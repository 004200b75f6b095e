// Queries and attributes from the cache. Anything unusual, and every error, is left to Go.
#ifndef SIMRUN_MPI_HOT_QUERIES_H
#define SIMRUN_MPI_HOT_QUERIES_H

#include "cache.h"

// Hands the cache to Go, which then goes on to start MPI.
HOT bool hot_Init(int *argc, char ***argv) {
    (void)argc, (void)argv;
    simrun_enter(SIMRUN_MPI, SIMRUN_OFFER_CACHE, NULL, (uint64_t[]){(uint64_t)this_rank(), simrun_for_open_mpi});
    return false;
}

HOT bool hot_Init_thread(int *argc, char ***argv, int required, int *provided) {
    (void)required, (void)provided;
    return hot_Init(argc, argv);
}

HOT bool hot_Comm_rank(MPI_Comm comm, int *rank) {
    const struct cached_comm *entry = cached_comm(comm);
    if (!entry || !usable(rank)) return false;
    *rank = entry->rank;
    return true;
}

HOT bool hot_Comm_size(MPI_Comm comm, int *size) {
    const struct cached_comm *entry = cached_comm(comm);
    if (!entry || !usable(size)) return false;
    *size = entry->size;
    return true;
}

HOT bool hot_Topo_test(MPI_Comm comm, int *status) {
    const struct cached_comm *entry = cached_comm(comm);
    if (!entry || !usable(status)) return false;
    *status = entry->topology;
    return true;
}

HOT const struct cached_attribute *cached_attribute(int kind, const void *object, int key) {
    const struct cached_attribute *entry = ENTRY(attributes, object, key);
    return entry->object == (uint64_t)object && entry->key == key && entry->kind == kind ? entry : NULL;
}

HOT bool get_attribute(const struct cached_attribute *entry, void *value, int *flag) {
    if (!entry || !usable(value) || !usable(flag)) return false;
    *(void **)value = *entry->value;
    *flag = 1;
    return true;
}

HOT bool set_attribute(const struct cached_attribute *entry, void *value) {
    if (!entry || !entry->settable) return false;
    *entry->value = value;
    return true;
}

HOT bool hot_Comm_get_attr(MPI_Comm comm, int key, void *value, int *flag) {
    return get_attribute(cached_attribute(OF_COMM, comm, key), value, flag);
}

HOT bool hot_Comm_set_attr(MPI_Comm comm, int key, void *value) {
    return set_attribute(cached_attribute(OF_COMM, comm, key), value);
}

HOT bool hot_Type_get_attr(MPI_Datatype datatype, int key, void *value, int *flag) {
    return get_attribute(cached_attribute(OF_DATATYPE, datatype, key), value, flag);
}

HOT bool hot_Type_set_attr(MPI_Datatype datatype, int key, void *value) {
    return set_attribute(cached_attribute(OF_DATATYPE, datatype, key), value);
}

HOT bool hot_Win_get_attr(MPI_Win win, int key, void *value, int *flag) {
    return get_attribute(cached_attribute(OF_WINDOW, win, key), value, flag);
}

HOT bool hot_Win_set_attr(MPI_Win win, int key, void *value) {
    return set_attribute(cached_attribute(OF_WINDOW, win, key), value);
}

HOT struct cached_pair *cached_pair(MPI_Info info, const char *key) {
    if (!info || !usable(key) || !*key) return NULL;
    size_t length = strlen(key);
    struct cached_pair *entry = ENTRY(pairs, info, (int)length + (unsigned char)key[length - 1]);
    return entry->handle == (uint64_t)info && entry->key_length == length && memcmp(entry->key, key, length) == 0 ? entry : NULL;
}

HOT bool hot_Info_set(MPI_Info info, const char *key, const char *value) {
    struct cached_pair *entry = usable(value) ? cached_pair(info, key) : NULL;
    size_t length = entry ? strlen(value) : SIZE_MAX;
    if (length >= sizeof entry->value) return false;
    memcpy(entry->value, value, length + 1);
    entry->length = (uint8_t)length, entry->changed = true;
    return true;
}

HOT bool get_value(const struct cached_pair *entry, int longest, char *value, int *flag) {
    if (!entry || entry->length > longest || !usable(value) || !usable(flag)) return false;
    memmove(value, entry->value, entry->length + 1u);
    *flag = 1;
    return true;
}

HOT bool hot_Info_get(MPI_Info info, const char *key, int longest, char *value, int *flag) {
    return get_value(cached_pair(info, key), longest, value, flag);
}

HOT bool hot_Info_get_string(MPI_Info info, const char *key, int *capacity, char *value, int *flag) {
    const struct cached_pair *entry = cached_pair(info, key);
    if (!usable(capacity) || *capacity <= 0 || !get_value(entry, *capacity - 1, value, flag)) return false;
    *capacity = entry->length + 1;
    return true;
}

#endif
