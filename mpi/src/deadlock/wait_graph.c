/* Who waits for whom. */
#include "deadlock/wait_state.h"

#include <stdlib.h>

static int lock_holder(const hwm_wait_state *ranks, int size, const hwm_wait_envelope *envelope)
{
    for (int rank = 0; rank < size; rank++)
        for (const hwm_held_lock *lock = ranks[rank].locks; lock < ranks[rank].locks + ranks[rank].lock_count; lock++)
            if (lock->window == envelope->context && lock->first <= envelope->local_peer &&
                envelope->local_peer <= lock->last)
                return rank;
    return HWM_NO_RANK;
}

int hwm_awaited_rank(const hwm_wait_state *ranks, int size, const hwm_wait_edge *edge)
{
    if (edge->kind == HWM_WAITS_FOR_FINALIZE) return HWM_NO_RANK;
    return edge->kind == HWM_WAITS_FOR_LOCK ? lock_holder(ranks, size, &edge->envelope) : edge->envelope.peer;
}

static bool may_wait_for(const hwm_wait_state *ranks, int size, int rank, int other)
{
    const hwm_wait_state *state = &ranks[rank];
    for (int call = 0; call < state->call_count; call++)
        if (state->calls[call].omitted) return true;
    for (const hwm_wait_edge *edge = state->edges; edge < state->edges + state->edge_count; edge++) {
        int peer = edge->kind == HWM_WAITS_FOR_FINALIZE ? edge->envelope.peer : hwm_awaited_rank(ranks, size, edge);
        if (peer == other || peer == HWM_NO_RANK) return true;
    }
    return state->edge_count == 0;
}

bool hwm_waits_for_itself(const hwm_wait_state *ranks, int size, int rank)
{
    bool *reached = hwm_allocate(size, sizeof *reached);
    int *queue = hwm_allocate(size + 1, sizeof *queue), length = 0;
    queue[length++] = rank;
    for (int next = 0; next < length && !reached[rank]; next++)
        for (int other = 0; other < size; other++) {
            if (reached[other] || !may_wait_for(ranks, size, queue[next], other)) continue;
            reached[other] = true;
            queue[length++] = other;
        }
    bool found = reached[rank];
    free(reached);
    free(queue);
    return found;
}
