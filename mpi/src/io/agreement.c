#include "io/agreement.h"

#include "coll/collective.h"

static void combine(const void *left, const void *right, void *out, size_t count)
{
    for (size_t at = 0; at < count * sizeof(hwm_agreement); at += sizeof(hwm_agreement)) {
        hwm_agreement first, second;
        memcpy(&first, (const char *)left + at, sizeof first);
        memcpy(&second, (const char *)right + at, sizeof second);
        first.least = hwm_min(first.least, second.least);
        first.most = hwm_max(first.most, second.most);
        for (int i = 0; i < HWM_AGREEMENT_SUMS; i++) first.sums[i] += second.sums[i];
        if (second.error.code && (!first.error.code || second.rank < first.rank)) {
            first.error = second.error;
            first.rank = second.rank;
        }
        memcpy((char *)out + at, &first, sizeof first);
    }
}

hwm_request *hwm_agreement_start(hwm_comm *comm, hwm_agreement *agreement)
{
    static hwm_datatype type = {.object.references = 1,
                                .size = sizeof *agreement,
                                .extent = sizeof *agreement,
                                .true_extent = sizeof *agreement,
                                .dense = true,
                                .layout = {.count = 1, .block = sizeof *agreement},
                                .element = &type};
    agreement->rank = comm->rank;
    hwm_span span = {(char *)agreement, 1, &type};
    hwm_collective call = {.comm = comm,
                           .send.first = span,
                           .receive.first = span,
                           .reducer = {&hwm_ops[HWM_MAX], &type, combine},
                           .in_place = true};
    return hwm_collective_request(&hwm_allreduce_kind, &call, false);
}

int hwm_agreement_error(const hwm_comm *comm, const hwm_agreement *agreement)
{
    if (!agreement->error.code || agreement->rank == comm->rank) return hwm_error_restore(&agreement->error);
    return hwm_fail(agreement->error.code, "on rank %d: %s", agreement->rank, agreement->error.text);
}

int hwm_agree_on(hwm_comm *comm, int error, const char *name, int64_t value)
{
    hwm_agreement all = {.least = value, .most = value};
    hwm_error_save(&all.error, error);
    hwm_saved_error own = all.error;
    hwm_request_finish(hwm_agreement_start(comm, &all), NULL);
    if (error) return hwm_error_restore(&own);
    if (all.error.code || all.least == all.most) return hwm_agreement_error(comm, &all);
    return hwm_fail(MPI_ERR_NOT_SAME, "%s must be the same on all ranks, but is %lld on one and %lld on another", name,
                    (long long)all.least, (long long)all.most);
}

int hwm_agree(hwm_comm *comm, int error)
{
    return hwm_agree_on(comm, error, "", 0);
}
