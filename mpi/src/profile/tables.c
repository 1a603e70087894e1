/* The tables of mpiexec --profile. */
#include "profile/totals.h"

#include "transport/transport.h"

#include <stdlib.h>

static double seconds(int64_t time)
{
    return (double)time * 1e-9;
}

static double percent(int64_t part, int64_t whole)
{
    return whole > 0 ? 100.0 * (double)part / (double)whole : 0;
}

static int by_falling_time(const void *first, const void *second)
{
    int64_t one = ((const hwm_call_total *)first)->time, other = ((const hwm_call_total *)second)->time;
    return (one < other) - (one > other);
}

static void print_calls(FILE *out, hwm_job_total *job, int64_t run_time)
{
    qsort(job->calls, job->call_count, sizeof *job->calls, by_falling_time);
    fprintf(out, "\n%-24s %10s %10s %7s %10s %11s %10s %10s %7s\n", "call", "count", "seconds", "of run", "mean us",
            "longest us", "least s", "most s", "on rank");
    for (const hwm_call_total *call = job->calls; call < job->calls + job->call_count; call++)
        fprintf(out, "%-24s %10lld %10.6f %6.1f%% %10.2f %11.1f %10.6f %10.6f %7d\n", call->name,
                (long long)call->count, seconds(call->time), percent(call->time, run_time),
                1e6 * seconds(call->time) / (double)call->count, 1e6 * seconds(call->longest),
                call->ranks < job->size ? 0 : seconds(call->min_time), seconds(call->max_time), call->slowest_rank);
}

static void print_ranks(FILE *out, const hwm_job_total *job)
{
    fprintf(out, "\n%4s %10s %10s %7s %10s | %10s %10s %10s %14s %11s\n", "rank", "run s", "in MPI s", "of run",
            "calls", "eager", "rendezvous", "unexpected", "bytes in", "collective");
    for (int rank = 0; rank < job->size; rank++) {
        const hwm_rank_total *total = &job->ranks[rank];
        fprintf(out, "%4d %10.6f %10.6f %6.1f%% %10lld | %10lld %10lld %10lld %14lld %11lld\n", rank,
                seconds(total->run_time), seconds(total->call_time), percent(total->call_time, total->run_time),
                (long long)total->calls, (long long)total->eager, (long long)total->rendezvous,
                (long long)total->unexpected, (long long)total->bytes, (long long)total->of_collectives);
    }
}

static void print_label(FILE *out, int width, int first, int end)
{
    char label[32];
    snprintf(label, sizeof label, end - first > 1 ? "%d-%d" : "%d", first, end - 1);
    fprintf(out, " %*s", width, label);
}

static int group_end(const hwm_job_total *job, int first)
{
    int end = first + hwm_matrix_step(job->size);
    return end < job->size ? end : job->size;
}

static void print_matrix(FILE *out, const hwm_job_total *job, bool in_bytes)
{
    int step = hwm_matrix_step(job->size), side = (job->size + step - 1) / step, width = step > 1 ? 9 : 4;
    long long cells[HWM_MATRIX_SIDE][HWM_MATRIX_SIDE] = {{0}};
    for (int to = 0; to < job->size; to++)
        for (int row = 0; row < side; row++) {
            cells[row][to / step] += in_bytes ? job->ranks[to].bytes_from[row] : job->ranks[to].messages_from[row];
            int digits = snprintf(NULL, 0, "%lld", cells[row][to / step]);
            if (digits > width) width = digits;
        }
    fprintf(out, "\n%s from each row's rank to each column's\n %*s", in_bytes ? "bytes" : "messages", width, "");
    for (int first = 0; first < job->size; first += step) print_label(out, width, first, group_end(job, first));
    for (int row = 0; row < side; row++) {
        fputc('\n', out);
        print_label(out, width, row * step, group_end(job, row * step));
        for (int column = 0; column < side; column++) fprintf(out, " %*lld", width, cells[row][column]);
    }
    fputc('\n', out);
}

void hwm_print_totals(FILE *out, hwm_job_total *job)
{
    int64_t run_time = 0, call_time = 0, longest = 0, messages = 0;
    for (const hwm_rank_total *rank = job->ranks; rank < job->ranks + job->size; rank++) {
        run_time += rank->run_time;
        call_time += rank->call_time;
        messages += rank->eager + rank->rendezvous;
        if (rank->run_time > longest) longest = rank->run_time;
    }
    fprintf(out, "MPI profile: %d rank%s, %.6f s from MPI_Init to MPI_Finalize, %.1f%% of it in MPI\n", job->size,
            job->size == 1 ? "" : "s", seconds(longest), percent(call_time, run_time));
    if (hwm_transport_network()) fprintf(out, "Rank 0 reaches other nodes through %s\n", hwm_transport_network());
    print_calls(out, job, run_time);
    print_ranks(out, job);
    if (messages == 0) return;
    print_matrix(out, job, false);
    print_matrix(out, job, true);
}
