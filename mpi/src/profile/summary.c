#include "profile/summary.h"

#include "profile/totals.h"
#include "util/text.h"

#include <stdlib.h>

enum { TAG = 1 }; /* the barrier of MPI_Finalize has 0 */

/* The message to rank 0. Only the calls in use are sent. */
typedef struct record {
    hwm_rank_total rank;
    hwm_call_total calls[HWM_CALL_SLOTS];
} record;

static record own;
static int call_count;
static struct slot {
    const char *name;
    hwm_call_total *total;
} slots[HWM_CALL_SLOTS];

static hwm_call_total *total_of(const char *name)
{
    size_t index = (uintptr_t)name / 8 % HWM_CALL_SLOTS;
    while (slots[index].name && slots[index].name != name) index = (index + 1) % HWM_CALL_SLOTS;
    if (slots[index].name) return slots[index].total;
    hwm_call_total *total = &own.calls[call_count++];
    hwm_put_text(total->name, sizeof total->name, name);
    slots[index] = (struct slot){name, total};
    return total;
}

void hwm_summary_add_call(const char *name, int64_t time)
{
    hwm_call_total *total = total_of(name);
    total->count++;
    total->time += time;
    if (time > total->longest) total->longest = time;
    own.rank.calls++;
    own.rank.call_time += time;
}

void hwm_summary_add_message(const hwm_arrival *message)
{
    hwm_rank_total *total = &own.rank;
    total->of_collectives += message->channel == HWM_CHANNEL_COLLECTIVE;
    if (message->channel != HWM_CHANNEL_USER) return;
    total->eager += message->eager;
    total->rendezvous += !message->eager;
    total->unexpected += message->unexpected;
    total->bytes += message->bytes;
    int row = message->source / hwm_matrix_step(hwm_world.size);
    total->messages_from[row]++;
    total->bytes_from[row] += message->bytes;
}

static void merge_call(hwm_job_total *job, int rank, const hwm_call_total *part)
{
    hwm_call_total *sum = job->calls;
    while (sum < job->calls + job->call_count && strcmp(sum->name, part->name) != 0) sum++;
    if (sum == job->calls + job->call_count) {
        memcpy(sum->name, part->name, sizeof sum->name);
        job->call_count++;
    }
    sum->count += part->count;
    sum->time += part->time;
    if (part->longest > sum->longest) sum->longest = part->longest;
    if (sum->ranks++ == 0 || part->time < sum->min_time) sum->min_time = part->time;
    if (part->time < sum->max_time) return;
    sum->max_time = part->time;
    sum->slowest_rank = rank;
}

static hwm_envelope envelope_of(int rank)
{
    return hwm_envelope_on(&hwm_world, HWM_CHANNEL_CORE, rank, TAG);
}

/* Rank 0's own record is the buffer for those of the others. */
static void gather(hwm_job_total *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        if (rank > 0) {
            hwm_span buffer = hwm_span_of_bytes(&own, sizeof own);
            hwm_envelope from = envelope_of(rank);
            hwm_outcome outcome;
            hwm_recv(&buffer, &from, &outcome);
            call_count = (int)((outcome.bytes - offsetof(record, calls)) / sizeof *own.calls);
        }
        job->ranks[rank] = own.rank;
        for (int i = 0; i < call_count; i++) merge_call(job, rank, &own.calls[i]);
    }
}

void hwm_summary_report(int64_t run_time)
{
    own.rank.run_time = run_time;
    if (hwm_world.rank != 0) {
        hwm_span data = hwm_span_of_bytes(&own, offsetof(record, calls) + call_count * sizeof *own.calls);
        hwm_envelope to = envelope_of(0);
        hwm_send(&data, &to, HWM_SEND_STANDARD);
        return;
    }
    hwm_job_total *job = hwm_allocate(1, sizeof *job);
    job->size = hwm_world.size;
    job->ranks = hwm_allocate(job->size, sizeof *job->ranks);
    gather(job);
    fflush(stdout);
    hwm_print_totals(stderr, job);
    free(job->ranks);
    free(job);
}
