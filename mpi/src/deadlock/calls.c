/* The first part of a report: where each rank is, and what it waits for. */
#include "deadlock/wait_state.h"
#include "observe/site.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_IN_FULL = 16 }; /* ranks. In a larger job, a run of like ranks is shown by its ends */

hwm_short_text hwm_size_text(int64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    int unit = 0;
    for (; unit < 3 && bytes > 0 && bytes % 1024 == 0; unit++) bytes /= 1024;
    hwm_short_text result;
    snprintf(result.text, sizeof result.text, "%lld %s", (long long)bytes, bytes == 1 && !unit ? "byte" : units[unit]);
    return result;
}

hwm_short_text hwm_tag_text(int tag)
{
    hwm_short_text result = {"any tag"};
    if (tag != MPI_ANY_TAG) snprintf(result.text, sizeof result.text, "tag %d", tag);
    return result;
}

static hwm_short_text peer_text(const hwm_wait_envelope *envelope)
{
    hwm_short_text result = {"any rank"};
    if (envelope->peer == envelope->local_peer && envelope->peer != HWM_NO_RANK)
        snprintf(result.text, sizeof result.text, "rank %d", envelope->peer);
    else if (envelope->peer != HWM_NO_RANK)
        snprintf(result.text, sizeof result.text, "rank %d (locally %d)", envelope->peer, envelope->local_peer);
    return result;
}

static void print_edge(FILE *out, const hwm_wait_edge *edge)
{
    const hwm_wait_envelope *envelope = &edge->envelope;
    hwm_short_text size = hwm_size_text(envelope->bytes), peer = peer_text(envelope), tag = hwm_tag_text(envelope->tag);
    fputs("      ", out);
    switch (edge->kind) {
    case HWM_WAITS_FOR_SEND: fprintf(out, "sends %s to %s with %s", size.text, peer.text, tag.text); break;
    case HWM_WAITS_FOR_RECEIVE:
        fprintf(out, "receives up to %s from %s with %s", size.text, peer.text, tag.text);
        break;
    case HWM_WAITS_FOR_PROBE: fprintf(out, "waits for a message from %s with %s", peer.text, tag.text); break;
    case HWM_WAITS_FOR_COLLECTIVE: fprintf(out, "waits for %s in a collective", peer.text); break;
    case HWM_WAITS_FOR_LOCK: fprintf(out, "waits for the lock of %s", peer.text); break;
    case HWM_WAITS_FOR_POST: fprintf(out, "waits for MPI_Win_post by %s", peer.text); break;
    case HWM_WAITS_FOR_COMPLETE: fprintf(out, "waits for MPI_Win_complete by %s", peer.text); break;
    case HWM_WAITS_FOR_FINALIZE: fputs("waits for all ranks to finalize\n", out); return;
    case HWM_WAITS_FOR_GENERALISED: fputs("waits for a generalised request\n", out); return;
    }
    fprintf(out, " on %s\n", envelope->comm);
}

/* Finding a line takes milliseconds, and most ranks share a few. */
typedef struct known_location {
    int application;
    const hwm_blocked_call *call;
    hwm_report_text location;
} known_location;

typedef struct listing {
    FILE *out;
    known_location *known;
    int known_count;
} listing;

static bool same_site(const hwm_blocked_call *first, const hwm_blocked_call *second)
{
    return first->offset == second->offset && strcmp(first->name, second->name) == 0;
}

static const char *location_of(listing *list, const hwm_wait_state *rank, const hwm_blocked_call *call)
{
    for (const known_location *each = list->known; each < list->known + list->known_count; each++)
        if (each->application == rank->application && same_site(each->call, call)) return each->location.text;
    known_location *added = &list->known[list->known_count++];
    *added = (known_location){rank->application, call, hwm_site_text(rank->pid, call->caller)};
    return added->location.text;
}

static void print_rank(listing *list, const hwm_wait_state *rank, int number)
{
    for (int index = 0; index < rank->call_count; index++) {
        const hwm_blocked_call *call = &rank->calls[index];
        fprintf(list->out, "  rank %d: %s at %s\n", number, call->name, location_of(list, rank, call));
        for (const hwm_wait_edge *edge = rank->edges; edge < rank->edges + rank->edge_count; edge++)
            if (edge->call == index) print_edge(list->out, edge);
        if (call->omitted) fprintf(list->out, "      and has %d more requests\n", call->omitted);
    }
}

/* Whether two ranks' wait states differ only in their peers. */
static bool are_alike(const hwm_wait_state *first, const hwm_wait_state *second)
{
    if (first->application != second->application || first->call_count != 1 || second->call_count != 1 ||
        first->edge_count != second->edge_count || !same_site(first->calls, second->calls))
        return false;
    for (int i = 0; i < first->edge_count; i++) {
        const hwm_wait_edge *one = &first->edges[i], *other = &second->edges[i];
        if (one->kind != other->kind || one->envelope.context != other->envelope.context) return false;
        if (one->kind <= HWM_WAITS_FOR_PROBE &&
            (one->envelope.tag != other->envelope.tag || one->envelope.bytes != other->envelope.bytes))
            return false;
    }
    return true;
}

void hwm_print_calls(FILE *out, const hwm_wait_state *ranks, int size)
{
    listing list = {.out = out, .known = hwm_allocate((size_t)size * HWM_MAX_CALLS, sizeof(known_location))};
    for (int rank = 0; rank < size; rank++) {
        print_rank(&list, &ranks[rank], rank);
        int last = rank;
        while (size > LISTED_IN_FULL && last + 1 < size && are_alike(&ranks[rank], &ranks[last + 1])) last++;
        if (last - rank < 3) continue;
        fprintf(out, "  ranks %d to %d: likewise, each with its own peer\n", rank + 1, last - 1);
        rank = last - 1;
    }
    free(list.known);
}
