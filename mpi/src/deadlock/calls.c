/* The first part of a report: where each rank is, and what it waits for. */
#include "deadlock/testimony.h"
#include "observe/site.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_IN_FULL = 16 }; /* ranks. In a larger job, a run of like ranks is shown by its ends */

hwm_words hwm_size_words(int64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    int unit = 0;
    for (; unit < 3 && bytes > 0 && bytes % 1024 == 0; unit++) bytes /= 1024;
    hwm_words words;
    snprintf(words.text, sizeof words.text, "%lld %s", (long long)bytes, bytes == 1 && !unit ? "byte" : units[unit]);
    return words;
}

hwm_words hwm_tag_words(int tag)
{
    hwm_words words = {"any tag"};
    if (tag != MPI_ANY_TAG) snprintf(words.text, sizeof words.text, "tag %d", tag);
    return words;
}

static hwm_words peer_words(const hwm_card *card)
{
    hwm_words words = {"any rank"};
    if (card->peer == card->local_peer && card->peer != HWM_NOBODY)
        snprintf(words.text, sizeof words.text, "rank %d", card->peer);
    else if (card->peer != HWM_NOBODY)
        snprintf(words.text, sizeof words.text, "rank %d (locally %d)", card->peer, card->local_peer);
    return words;
}

static void print_need(FILE *out, const hwm_need *need)
{
    const hwm_card *card = &need->card;
    hwm_words size = hwm_size_words(card->bytes), peer = peer_words(card), tag = hwm_tag_words(card->tag);
    fputs("      ", out);
    switch (need->kind) {
    case HWM_WANT_SEND: fprintf(out, "sends %s to %s with %s", size.text, peer.text, tag.text); break;
    case HWM_WANT_RECEIVE: fprintf(out, "receives up to %s from %s with %s", size.text, peer.text, tag.text); break;
    case HWM_WANT_PROBE: fprintf(out, "waits for a message from %s with %s", peer.text, tag.text); break;
    case HWM_WANT_COLLECTIVE: fprintf(out, "waits for %s in a collective", peer.text); break;
    case HWM_WANT_LOCK: fprintf(out, "waits for the lock of %s", peer.text); break;
    case HWM_WANT_POST: fprintf(out, "waits for MPI_Win_post by %s", peer.text); break;
    case HWM_WANT_COMPLETE: fprintf(out, "waits for MPI_Win_complete by %s", peer.text); break;
    case HWM_WANT_FINALIZE: fputs("waits for all ranks to finalize\n", out); return;
    case HWM_WANT_GENERALISED: fputs("waits for a generalised request\n", out); return;
    }
    fprintf(out, " on %s\n", card->comm);
}

/* Finding a line takes milliseconds, and most ranks share a few. */
typedef struct known_place {
    int application;
    const hwm_blocked_call *call;
    hwm_place place;
} known_place;

typedef struct listing {
    FILE *out;
    known_place *known;
    int known_count;
} listing;

static bool same_site(const hwm_blocked_call *first, const hwm_blocked_call *second)
{
    return first->offset == second->offset && strcmp(first->name, second->name) == 0;
}

static const char *place_of(listing *list, const hwm_testimony *rank, const hwm_blocked_call *call)
{
    for (const known_place *each = list->known; each < list->known + list->known_count; each++)
        if (each->application == rank->application && same_site(each->call, call)) return each->place.text;
    known_place *added = &list->known[list->known_count++];
    *added = (known_place){rank->application, call, hwm_site_text(rank->pid, call->caller)};
    return added->place.text;
}

static void print_rank(listing *list, const hwm_testimony *rank, int number)
{
    for (int index = 0; index < rank->call_count; index++) {
        const hwm_blocked_call *call = &rank->calls[index];
        fprintf(list->out, "  rank %d: %s at %s\n", number, call->name, place_of(list, rank, call));
        for (const hwm_need *need = rank->needs; need < rank->needs + rank->need_count; need++)
            if (need->call == index) print_need(list->out, need);
        if (call->omitted) fprintf(list->out, "      and has %d more requests\n", call->omitted);
    }
}

/* Apart from their peers. */
static bool are_alike(const hwm_testimony *first, const hwm_testimony *second)
{
    if (first->application != second->application || first->call_count != 1 || second->call_count != 1 ||
        first->need_count != second->need_count || !same_site(first->calls, second->calls))
        return false;
    for (int i = 0; i < first->need_count; i++) {
        const hwm_need *one = &first->needs[i], *other = &second->needs[i];
        if (one->kind != other->kind || one->card.context != other->card.context) return false;
        if (one->kind <= HWM_WANT_PROBE && (one->card.tag != other->card.tag || one->card.bytes != other->card.bytes))
            return false;
    }
    return true;
}

void hwm_print_calls(FILE *out, const hwm_testimony *ranks, int size)
{
    listing list = {.out = out, .known = hwm_allocate((size_t)size * HWM_MAX_CALLS, sizeof(known_place))};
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
