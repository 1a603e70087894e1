/* The second part of a report: the wait-for graph, and the likely causes.
 *
 * Most ranks of a stuck job only wait behind others. Causes are sought among the rest: the ranks on a cycle, and those
 * at the end of a chain. */
#include "deadlock/wait_state.h"
#include "p2p/protocol.h"
#include "util/check_mode.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CAUSES = 3, CYCLE_SHOWN = 8 };

/* One edge of the wait-for graph, with the rank that it depends on. */
typedef struct candidate {
    int rank;
    const char *call;
    const hwm_wait_edge *edge;
    int peer;              /* or HWM_NO_RANK */
    const char *peer_call; /* or "" */
    const hwm_wait_state *other;
} candidate;

/* The peer's first edge of a kind, or NULL. */
static const hwm_wait_edge *peer_edge(const candidate *who, hwm_dependency_kind kind)
{
    for (int i = 0; who->other && i < who->other->edge_count; i++)
        if (who->other->edges[i].kind == kind) return &who->other->edges[i];
    return NULL;
}

static bool is_receive(const hwm_wait_edge *edge)
{
    return edge->kind == HWM_WAITS_FOR_RECEIVE || edge->kind == HWM_WAITS_FOR_PROBE;
}

/* Each rule prints its explanation and returns true if it applies. */
typedef bool rule(FILE *out, const candidate *who);

static bool partition_is_not_ready(FILE *out, const candidate *who)
{
    int rank = who->rank;
    const hwm_wait_edge *send = who->edge;
    if (send->partitioned && is_receive(send) && who->other && who->other->unready_send.envelope.peer == rank)
        send = &who->other->unready_send, rank = who->peer;
    if (send->unready == send->partitions) return false;
    fprintf(out,
            "partition %d of %d has not been marked ready in rank %d's partitioned send.\n"
            "  Cure: call MPI_Pready for every partition after each MPI_Start.",
            send->unready, send->partitions, rank);
    return true;
}

/* The other side of such a pair gets the same explanation. */
static bool partitions_have_no_partner(FILE *out, const candidate *who)
{
    const hwm_wait_edge *edge = who->edge;
    if (edge->kind != HWM_WAITS_FOR_SEND && !is_receive(edge)) return false;
    const hwm_wait_edge *theirs = peer_edge(who, is_receive(edge) ? HWM_WAITS_FOR_SEND : HWM_WAITS_FOR_RECEIVE);
    int rank = who->rank;
    if (!edge->partitioned && theirs && theirs->envelope.peer == rank) edge = theirs, rank = who->peer;
    if (!edge->partitioned) return false;
    fprintf(out,
            "rank %d's %s is partitioned, so it matches only an %s with its tag, and rank %d has started none.\n"
            "  Cure: make both sides partitioned, in the same order, and call MPI_Start on both.",
            rank, is_receive(edge) ? "receive" : "send", is_receive(edge) ? "MPI_Psend_init" : "MPI_Precv_init",
            edge->envelope.peer);
    return true;
}

static bool receive_is_not_partitioned(FILE *out, const candidate *who)
{
    if (who->edge->mismatch != HWM_PARTITIONED_SEND || who->edge->partitioned) return false;
    fprintf(out,
            "rank %d's send with tag %d is partitioned, so rank %d's %s cannot match it.\n"
            "  Cure: receive it with MPI_Precv_init, MPI_Start and a wait.",
            who->edge->unmatched.peer, who->edge->unmatched.tag, who->rank, who->call);
    return true;
}

static bool starts_from_a_group(const char *call)
{
    return strstr(call, "_from_group") || strcmp(call, "MPI_Comm_create_group") == 0;
}

static bool groups_or_tags_differ(FILE *out, const candidate *who)
{
    if (!starts_from_a_group(who->call)) return false;
    fprintf(out,
            "rank %d has not called %s with the group and the tag of rank %d: it is in %s.\n"
            "  Cure: have all members call it, with the same group and the same tag or stringtag.",
            who->peer, who->call, who->rank, who->peer_call);
    return true;
}

static bool message_does_not_match(FILE *out, const candidate *who)
{
    static const char *const parts[] = {
        [HWM_OTHER_SOURCE] = "source", [HWM_OTHER_COMM] = "communicator", [HWM_OTHER_TAG] = "tag"};
    const hwm_wait_envelope *message = &who->edge->unmatched;
    if (!who->edge->mismatch) return false;
    fprintf(out,
            "a message of %s from rank %d with tag %d on %s lies unmatched at rank %d, whose %s names another %s.\n"
            "  Cure: make the two agree, or receive that message first.",
            hwm_size_text(message->bytes).text, message->peer, message->tag, message->comm, who->rank, who->call,
            parts[who->edge->mismatch]);
    return true;
}

static bool peer_has_finalized(FILE *out, const candidate *who)
{
    if (!hwm_is_finalizing(who->peer_call) || who->edge->kind > HWM_WAITS_FOR_COLLECTIVE) return false;
    const char *missing = who->edge->kind == HWM_WAITS_FOR_SEND ? "receive"
                          : is_receive(who->edge)               ? "send"
                                                                : "collective";
    fprintf(out,
            "rank %d is already in %s, and never made the %s that rank %d waits for.\n"
            "  Cure: look for a branch or a loop count that differs between the two.",
            who->peer, who->peer_call, missing, who->rank);
    return true;
}

static bool is_unreceived_send(const candidate *who)
{
    for (int i = 0; who->other && i < who->other->edge_count; i++) /* then the receiver's mismatch explains more */
        if (who->other->edges[i].mismatch && who->other->edges[i].unmatched.peer == who->rank) return false;
    return who->edge->kind == HWM_WAITS_FOR_SEND;
}

static bool buffer_cannot_drain(FILE *out, const candidate *who)
{
    if (!is_unreceived_send(who) || !strcasestr(who->call, "buffer")) return false;
    fprintf(out,
            "%s on rank %d waits until rank %d has received the buffered message.\n"
            "  Cure: detach or flush the buffer later, after this rank's own receives.",
            who->call, who->rank, who->peer);
    return true;
}

static bool send_waits_for_receive(FILE *out, const candidate *who)
{
    if (!is_unreceived_send(who)) return false;
    int64_t bytes = who->edge->envelope.bytes;
    fprintf(out, "rank %d's send of %s ", who->rank, hwm_size_text(bytes).text);
    if (who->edge->synchronous)
        fputs("is synchronous", out);
    else if (bytes > hwm_protocol.eager_limit)
        fprintf(out, "is over the eager limit of %s", hwm_size_text(hwm_protocol.eager_limit).text);
    else if (hwm_cross_rank_checks)
        fputs("depends on buffering, which MPI does not promise and --check withholds", out);
    else
        fputs("follows more unreceived messages than HALOWAVE_MPI_UNEXPECTED_LIMIT allows", out);
    fprintf(out, ", so it waits for a receive, but rank %d is in %s.\n", who->peer, who->peer_call);
    fputs("  Cure: use MPI_Sendrecv, or post the receive first with MPI_Irecv.", out);
    return true;
}

static bool all_receive_first(FILE *out, const candidate *who)
{
    if (!is_receive(who->edge) || !(peer_edge(who, HWM_WAITS_FOR_RECEIVE) || peer_edge(who, HWM_WAITS_FOR_PROBE)))
        return false;
    if (who->peer == who->rank)
        fprintf(out, "rank %d waits for a message from itself that it has not sent.\n", who->rank);
    else
        fprintf(out, "ranks %d and %d both receive before they send.\n", who->rank, who->peer);
    fputs("  Cure: use MPI_Sendrecv, or MPI_Irecv with the wait after the send, or let one rank send first.", out);
    return true;
}

static bool nobody_sends(FILE *out, const candidate *who)
{
    if (!is_receive(who->edge) || who->peer != HWM_NO_RANK) return false;
    fprintf(out,
            "rank %d waits for a message from any rank, but none has sent one.\n"
            "  Cure: check that there are as many sends as receives.",
            who->rank);
    if (who->rank == 0) fputs(" A source of rank - 1 is MPI_ANY_SOURCE on rank 0: say MPI_PROC_NULL for none.", out);
    return true;
}

static bool is_in_same_collective(const candidate *who)
{
    const hwm_wait_edge *theirs = peer_edge(who, HWM_WAITS_FOR_COLLECTIVE);
    return theirs && theirs->envelope.context == who->edge->envelope.context && strcmp(who->call, who->peer_call) == 0;
}

static bool collective_not_entered(FILE *out, const candidate *who)
{
    if (who->edge->kind != HWM_WAITS_FOR_COLLECTIVE || is_in_same_collective(who) ||
        starts_from_a_group(who->peer_call))
        return false;
    const hwm_wait_edge *theirs = peer_edge(who, HWM_WAITS_FOR_COLLECTIVE);
    fprintf(out, "rank %d has not entered the collective that rank %d waits for in %s on %s: it is in %s%s%s.\n",
            who->peer, who->rank, who->call, who->edge->envelope.comm, who->peer_call, theirs ? " on " : "",
            theirs ? theirs->envelope.comm : "");
    fputs("  Cure: have all its ranks call the same collectives in the same order.", out);
    if (hwm_checking && !theirs)
        fputs(" Under --check every collective waits for all ranks, as MPI allows: a program that needs it to return "
              "sooner depends on buffering.",
              out);
    return true;
}

static bool lock_is_held(FILE *out, const candidate *who)
{
    if (who->edge->kind != HWM_WAITS_FOR_LOCK || !who->other) return false;
    fprintf(out,
            "rank %d holds the lock that rank %d waits for, and is in %s.\n"
            "  Cure: unlock before waiting for other ranks, and take locks in the same order on all of them.",
            who->peer, who->rank, who->peer_call);
    return true;
}

static bool epoch_has_no_partner(FILE *out, const candidate *who)
{
    if (who->edge->kind != HWM_WAITS_FOR_POST && who->edge->kind != HWM_WAITS_FOR_COMPLETE) return false;
    fprintf(out,
            "rank %d has not called %s for rank %d: it is in %s.\n"
            "  Cure: call MPI_Win_post before MPI_Win_start and MPI_Win_complete before MPI_Win_wait, with groups that "
            "name each other.",
            who->peer, who->edge->kind == HWM_WAITS_FOR_POST ? "MPI_Win_post" : "MPI_Win_complete", who->rank,
            who->peer_call);
    return true;
}

static bool request_has_no_completer(FILE *out, const candidate *who)
{
    if (who->edge->kind != HWM_WAITS_FOR_GENERALISED) return false;
    fprintf(out,
            "rank %d has no thread left that could complete its generalised request.\n"
            "  Cure: call MPI_Grequest_complete before the wait, or from another thread.",
            who->rank);
    return true;
}

static bool arguments_differ(FILE *out, const candidate *who)
{
    if (who->edge->kind != HWM_WAITS_FOR_COLLECTIVE || !is_in_same_collective(who)) return false;
    fprintf(out,
            "ranks %d and %d are both in %s on %s, but do not agree on it.\n"
            "  Cure: give it the same root and matching counts on all ranks. mpiexec --check compares them.",
            who->rank, who->peer, who->call, who->edge->envelope.comm);
    return true;
}

/* An edge gets the first that applies. The last is only for when nothing else does, to any rank. */
static rule *const rules[] = {partition_is_not_ready, receive_is_not_partitioned, partitions_have_no_partner,
                              groups_or_tags_differ,  message_does_not_match,     peer_has_finalized,
                              buffer_cannot_drain,    send_waits_for_receive,     all_receive_first,
                              nobody_sends,           collective_not_entered,     lock_is_held,
                              epoch_has_no_partner,   request_has_no_completer,   arguments_differ};
enum { RULES = sizeof rules / sizeof *rules };

static void try_rules(const candidate *who, char *explanations[RULES])
{
    bool applies = false;
    for (int i = 0; i < RULES && !applies; i++) {
        char *text = NULL;
        size_t length;
        FILE *out = open_memstream(&text, &length);
        if (!out) return;
        applies = rules[i](out, who);
        fclose(out);
        if (applies && !explanations[i])
            explanations[i] = text;
        else
            free(text);
    }
}

static void examine(const hwm_wait_state *ranks, int size, int rank, char *explanations[RULES])
{
    for (const hwm_wait_edge *edge = ranks[rank].edges; edge < ranks[rank].edges + ranks[rank].edge_count; edge++) {
        int peer = hwm_awaited_rank(ranks, size, edge);
        const hwm_wait_state *other = peer == HWM_NO_RANK ? NULL : &ranks[peer];
        candidate who = {rank, ranks[rank].calls[edge->call].name, edge, peer, other ? other->calls->name : "", other};
        try_rules(&who, explanations);
    }
}

/* The length of the cycle through `rank`, or 0. */
static int cycle_length(const int *next, int size, int rank)
{
    for (int length = 1, at = next[rank]; length <= size && at != HWM_NO_RANK; length++, at = next[at])
        if (at == rank) return length;
    return 0;
}

static void print_cycle(FILE *out, const int *next, int rank, int length)
{
    fputs("  Cycle, each rank waiting for the next:", out);
    for (int step = 0, at = rank; step < length; step++, at = next[at])
        if (step < CYCLE_SHOWN || step == length - 1)
            fprintf(out, " %d ->", at);
        else if (step == CYCLE_SHOWN)
            fputs(" ... ->", out);
    fprintf(out, " %d\n", rank);
}

void hwm_print_causes(FILE *out, const hwm_wait_state *ranks, int size)
{
    int *next = hwm_allocate(size, sizeof *next);
    for (int rank = 0; rank < size; rank++) {
        next[rank] = HWM_NO_RANK;
        for (int i = 0; i < ranks[rank].edge_count && next[rank] == HWM_NO_RANK; i++)
            next[rank] = hwm_awaited_rank(ranks, size, &ranks[rank].edges[i]);
    }
    char *explanations[RULES] = {NULL};
    for (int rank = 0, cycles = 0; rank < size; rank++) {
        int length = cycle_length(next, size, rank), peer = next[rank];
        if (length && cycles++ == 0) print_cycle(out, next, rank, length);
        bool ends_chain = peer == HWM_NO_RANK || hwm_is_finalizing(ranks[peer].calls->name);
        if (length || ends_chain) examine(ranks, size, rank, explanations);
    }
    for (int i = 0, told = 0; i < RULES; i++) {
        if (explanations[i] && told < (i == RULES - 1 ? 1 : MAX_CAUSES))
            fprintf(out, "  %s: %s\n", told++ ? "Or" : "Likely cause", explanations[i]);
        free(explanations[i]);
    }
    free(next);
}
