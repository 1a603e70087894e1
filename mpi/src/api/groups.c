/* Groups. Every call is local. */
#include "api/communicator.h"

#include <stdlib.h>

static hwm_group *arg_group(hwm_call *call, const char *name, MPI_Group group)
{
    return hwm_arg_object(call, name, group, HWM_KIND_GROUP);
}

/* Consumes `made`, which may be NULL after an error. */
static int leave_with_group(hwm_call *call, hwm_group *made, MPI_Group *newgroup)
{
    if (hwm_arg_pointer(call, "newgroup", newgroup)) *newgroup = hwm_group_get_handle(made);
    hwm_group_release(made);
    return hwm_leave(call, MPI_SUCCESS);
}

int PMPI_Group_size(MPI_Group group, int *size)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const hwm_group *found = arg_group(&call, "group", group);
    if (hwm_arg_pointer(&call, "size", size)) *size = found->size;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Group_size);

int PMPI_Group_rank(MPI_Group group, int *rank)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const hwm_group *found = arg_group(&call, "group", group);
    if (hwm_arg_pointer(&call, "rank", rank)) *rank = found->rank;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Group_rank);

static bool arg_member(hwm_call *call, const hwm_group *group, const char *name, int index, int64_t rank)
{
    HWM_REQUIRE(call, rank >= 0 && rank < group->size, MPI_ERR_RANK, "%s[%d] names rank %lld, but the group has %d",
                name, index, (long long)rank, group->size);
    return !call->error;
}

int PMPI_Group_translate_ranks(MPI_Group group1, int n, const int ranks1[], MPI_Group group2, int ranks2[])
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_group *from = arg_group(&call, "group1", group1), *to = arg_group(&call, "group2", group2);
    hwm_arg_array(&call, "ranks1", ranks1, "n", n);
    hwm_arg_array(&call, "ranks2", ranks2, "n", n);
    for (int i = 0; !call.error && i < n; i++) {
        if (ranks1[i] == MPI_PROC_NULL)
            ranks2[i] = MPI_PROC_NULL;
        else if (arg_member(&call, from, "ranks1", i, ranks1[i]))
            ranks2[i] = hwm_group_find(to, from->world_ranks[ranks1[i]]);
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Group_translate_ranks);

int PMPI_Group_compare(MPI_Group group1, MPI_Group group2, int *result)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_group *first = arg_group(&call, "group1", group1), *second = arg_group(&call, "group2", group2);
    if (hwm_arg_pointer(&call, "result", result)) *result = hwm_group_compare(first, second);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Group_compare);

/* Append the members of `from` that are in `other` (if `inside`), or those that are not. */
static void append_those(hwm_group *to, const hwm_group *from, hwm_group *other, bool inside)
{
    for (int rank = 0; rank < from->size; rank++)
        if ((hwm_group_find(other, from->world_ranks[rank]) != MPI_UNDEFINED) == inside)
            hwm_group_append(to, from->world_ranks[rank]);
}

typedef enum set_operation { UNION, INTERSECTION, DIFFERENCE } set_operation;

static int combine(hwm_site site, set_operation operation, MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_group *first = arg_group(&call, "group1", group1), *second = arg_group(&call, "group2", group2);
    if (call.error) return hwm_leave(&call, call.error);
    hwm_group *made =
        hwm_group_create(first->size ? first : second, first->size + (operation == UNION ? second->size : 0));
    append_those(made, first, operation == UNION ? first : second, operation != DIFFERENCE);
    if (operation == UNION) append_those(made, second, first, false);
    return leave_with_group(&call, made, newgroup);
}

int PMPI_Group_union(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    return combine(HWM_HERE, UNION, group1, group2, newgroup);
}
HWM_ALIAS(Group_union);

int PMPI_Group_intersection(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    return combine(HWM_HERE, INTERSECTION, group1, group2, newgroup);
}
HWM_ALIAS(Group_intersection);

int PMPI_Group_difference(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    return combine(HWM_HERE, DIFFERENCE, group1, group2, newgroup);
}
HWM_ALIAS(Group_difference);

/* Members that the user names, each at most once. */
typedef struct selection {
    const hwm_group *from;
    hwm_group *chosen;
    bool *taken;
} selection;

static void choose(hwm_call *call, selection *picks, const char *name, int index, int64_t rank)
{
    if (!arg_member(call, picks->from, name, index, rank)) return;
    HWM_REQUIRE(call, !picks->taken[rank], MPI_ERR_RANK, "%s[%d] names rank %d a second time", name, index, (int)rank);
    if (call->error) return;
    picks->taken[rank] = true;
    hwm_group_append(picks->chosen, picks->from->world_ranks[rank]);
}

static void choose_range(hwm_call *call, selection *picks, int index, const int range[3])
{
    int first = range[0], last = range[1], stride = range[2];
    HWM_REQUIRE(call, stride != 0 && (first == last || (first < last) == (stride > 0)), MPI_ERR_ARG,
                "ranges[%d] cannot get from %d to %d in steps of %d", index, first, last, stride);
    for (int64_t rank = first; !call->error && (stride > 0 ? rank <= last : rank >= last); rank += stride)
        choose(call, picks, "ranges", index, rank);
}

typedef enum listing { RANKS = 1, RANGES = 3 } listing; /* ints in an entry */

static int subset(hwm_site site, MPI_Group group, int n, const int *list, listing kind, bool keep, MPI_Group *newgroup)
{
    hwm_call call = hwm_enter_plain(site);
    const hwm_group *from = arg_group(&call, "group", group);
    if (!hwm_arg_array(&call, kind == RANKS ? "ranks" : "ranges", list, "n", n)) return hwm_leave(&call, call.error);

    selection picks = {from, hwm_group_create(from, from->size), hwm_allocate(from->size, sizeof(bool))};
    for (int i = 0; !call.error && i < n; i++) {
        if (kind == RANKS)
            choose(&call, &picks, "ranks", i, list[i]);
        else
            choose_range(&call, &picks, i, &list[RANGES * i]);
    }
    if (!keep) {
        hwm_group_release(picks.chosen);
        picks.chosen = hwm_group_create(from, from->size);
        for (int rank = 0; rank < from->size; rank++)
            if (!picks.taken[rank]) hwm_group_append(picks.chosen, from->world_ranks[rank]);
    }
    free(picks.taken);
    return leave_with_group(&call, picks.chosen, newgroup);
}

int PMPI_Group_incl(MPI_Group group, int n, const int ranks[], MPI_Group *newgroup)
{
    return subset(HWM_HERE, group, n, ranks, RANKS, true, newgroup);
}
HWM_ALIAS(Group_incl);

int PMPI_Group_excl(MPI_Group group, int n, const int ranks[], MPI_Group *newgroup)
{
    return subset(HWM_HERE, group, n, ranks, RANKS, false, newgroup);
}
HWM_ALIAS(Group_excl);

int PMPI_Group_range_incl(MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup)
{
    return subset(HWM_HERE, group, n, (const int *)ranges, RANGES, true, newgroup);
}
HWM_ALIAS(Group_range_incl);

int PMPI_Group_range_excl(MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup)
{
    return subset(HWM_HERE, group, n, (const int *)ranges, RANGES, false, newgroup);
}
HWM_ALIAS(Group_range_excl);

int PMPI_Group_free(MPI_Group *group)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_group *found = hwm_arg_pointer(&call, "group", group) ? arg_group(&call, "group", *group) : NULL;
    if (found) {
        hwm_group_free_handle(found);
        *group = MPI_GROUP_NULL;
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Group_free);
