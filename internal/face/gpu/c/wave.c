/* Shuffles and votes. Lanes do not run in lockstep, so they meet at each such operation instead. */
#include "runner.h"

#include <limits.h>
#include <stdlib.h>

#define EACH_LANE(lane, lanes) \
    for (uint64_t rest = (lanes), lane; rest && (lane = __builtin_ctzll(rest), 1); rest &= rest - 1)
#define BIT(lane) (UINT64_C(1) << (lane))

EXPORT unsigned simrun_hip_lane(void) { return current_thread() & (wave_size - 1); }

struct lane *current_lane(struct runner *r) {
    struct block *b = r->block;
    if (!b->lanes && !(b->lanes = calloc(r->threads, sizeof *b->lanes))) fail(r, EVENT_NO_MEMORY, NULL);
    return &b->lanes[current_thread()];
}

EXPORT simrun_hip_wave_result simrun_hip_wave(uint64_t mask, uint64_t value, int source_lane, int line) {
    struct runner *r = kernel_runner("a shuffle or vote", CALLER);
    struct block *b = r->block;
    struct lane *lane = current_lane(r);
    if (mask && !(mask & BIT(simrun_hip_lane())) && !r->exchange.stray.mask)
        r->exchange.stray = (struct stray_lane){.mask = mask, .thread = current_thread(), .line = line, .pc = (uintptr_t)CALLER};
    lane->mask = mask;
    lane->result.value = value;
    lane->source = source_lane;
    lane->fiber = (uint16_t)(r->current - b->fibers);
    r->current->site = line;
    b->waves[current_thread() / wave_size].gathered |= BIT(simrun_hip_lane());
    b->any_gathered = true;
    suspend(r, CALLER);
    return lane->result;
}

EXPORT uint64_t simrun_hip_set_path(uint64_t path) {
    if (!running) return 0;
    struct lane *lane = current_lane(running);
    uint64_t previous = lane->path;
    lane->path = path;
    return previous;
}

EXPORT void simrun_hip_enter_region(void) {
    if (running) current_lane(running)->depth++;
}

EXPORT void simrun_hip_leave_region(void) {
    if (!running) return;
    simrun_hip_wave(0, 0, 0, INT_MAX);
    current_lane(running)->depth--;
}

static int site_of(const struct block *b, const struct lane *lane) { return b->fibers[lane->fiber].site; }

static bool same_path(const struct lane *one, const struct lane *other) { return one->depth == other->depth && one->path == other->path; }

static uint64_t lanes_like(const struct block *b, const struct lane *lanes, uint64_t gathered, const struct lane *leader) {
    uint64_t like = 0;
    EACH_LANE(i, gathered) {
        const struct lane *lane = &lanes[i];
        if (lane->mask == leader->mask && site_of(b, lane) == site_of(b, leader) && (lane->mask || same_path(lane, leader)))
            like |= BIT(i);
    }
    return like;
}

/* Lanes in a deeper region are in a branch that the rest wait for. */
static bool goes_before(const struct block *b, const struct lane *one, const struct lane *other) {
    if (one->depth != other->depth) return one->depth > other->depth;
    return site_of(b, one) < site_of(b, other);
}

/* Lanes that name each other in a mask meet as soon as all have come. Otherwise the whole wave has to stop first. */
static uint64_t next_to_meet(const struct block *b, const struct wave *wave, const struct lane *lanes) {
    uint64_t tried = 0, first_group = 0;
    const struct lane *first = NULL;
    EACH_LANE(i, wave->gathered) {
        if (tried & BIT(i)) continue;
        uint64_t group = lanes_like(b, lanes, wave->gathered, &lanes[i]);
        if (lanes[i].mask && !(lanes[i].mask & (wave->gathered | wave->away) & ~group)) return group;
        if (!first || goes_before(b, &lanes[i], first)) {
            first = &lanes[i];
            first_group = group;
        }
        tried |= group;
    }
    if (wave->away) return 0;
    EACH_LANE(i, first->mask ? wave->gathered : 0) {
        if (lanes[i].mask == first->mask) first_group |= BIT(i); /* they wait for each other on different lines */
    }
    return first_group;
}

static void meet(struct block *b, struct lane *lanes, uint64_t active) {
    uint64_t values[64] = {0}, ballot = 0;
    EACH_LANE(i, active) {
        values[i] = lanes[i].result.value;
        if (values[i]) ballot |= BIT(i);
    }
    EACH_LANE(i, active) {
        struct lane *lane = &lanes[i];
        lane->result = (simrun_hip_wave_result){.value = values[lane->source & 63], .ballot = ballot, .active = active};
        if (lane->source == SIMRUN_HIP_MATCH) {
            EACH_LANE(j, active) lane->result.same |= values[j] == values[i] ? BIT(j) : 0;
        }
        b->ready.fibers[b->ready.count++] = lane->fiber;
    }
}

/* Lanes that only leave a region together have not met in the program. */
static void log_wave(struct runner *r, unsigned first_thread, uint64_t active) {
    const struct lane *lane = &r->block->lanes[first_thread + __builtin_ctzll(active)];
    int site = site_of(r->block, lane);
    if (site != INT_MAX) log_meeting(r, site < 0 || lane->source == SIMRUN_HIP_SYNC ? ACT_WAVE_SYNC : ACT_WAVE_MEET, first_thread, active);
}

void settle_waves(struct runner *r) {
    struct block *b = r->block;
    b->any_gathered = false;
    for (unsigned w = 0; w * wave_size < r->threads; w++) {
        struct wave *wave = &b->waves[w];
        if (!wave->gathered) continue;
        struct lane *lanes = &b->lanes[w * wave_size];
        uint64_t active = next_to_meet(b, wave, lanes);
        if (r->checked && active) log_wave(r, w * wave_size, active);
        meet(b, lanes, active);
        wave->gathered &= ~active;
        if (wave->gathered) b->any_gathered = true;
    }
}
