/* Groups, against lists of world ranks. */
#include "cases.h"
#include "random_case.h"

typedef struct list {
    int size, ranks[MAX_RANKS];
} list;

static MPI_Group world;

static bool holds(const list *members, int rank)
{
    for (int i = 0; i < members->size; i++)
        if (members->ranks[i] == rank) return true;
    return false;
}

static list append_those(list to, const list *from, const list *other, bool inside)
{
    for (int i = 0; i < from->size; i++)
        if (holds(other, from->ranks[i]) == inside) to.ranks[to.size++] = from->ranks[i];
    return to;
}

static list draw_list(uint64_t *seed)
{
    list members = {0};
    for (int tries = check_random(seed, 2 * check_size + 1); tries > 0; tries--) {
        int rank = check_random(seed, check_size);
        if (!holds(&members, rank)) members.ranks[members.size++] = rank;
    }
    return members;
}

/* Frees the group. */
static void expect(MPI_Group group, list members)
{
    int size, rank, expected_rank = MPI_UNDEFINED;
    MPI_Group_size(group, &size);
    CHECK_EQUAL(size, members.size);
    for (int i = 0; i < size; i++) {
        MPI_Group_translate_ranks(group, 1, &i, world, &rank);
        CHECK_EQUAL(rank, members.ranks[i]);
        MPI_Group_translate_ranks(world, 1, &members.ranks[i], group, &rank);
        CHECK_EQUAL(rank, i);
        if (members.ranks[i] == check_rank) expected_rank = i;
    }
    MPI_Group_rank(group, &rank);
    CHECK_EQUAL(rank, expected_rank);
    MPI_Group_free(&group);
    CHECK(group == MPI_GROUP_NULL);
}

void set_operations_keep_their_order(void)
{
    uint64_t seed = 3;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int round = 0; round < 200; round++) {
        list a = draw_list(&seed), b = draw_list(&seed), common = append_those((list){0}, &a, &b, true);
        MPI_Group first, second, made;
        MPI_Group_incl(world, a.size, a.ranks, &first);
        MPI_Group_incl(world, b.size, b.ranks, &second);
        MPI_Group_union(first, second, &made);
        expect(made, append_those(a, &b, &a, false));
        MPI_Group_intersection(first, second, &made);
        expect(made, common);
        MPI_Group_difference(first, second, &made);
        expect(made, append_those((list){0}, &a, &b, false));

        int result, same_members = a.size == b.size && common.size == a.size;
        MPI_Group_compare(first, second, &result);
        CHECK_EQUAL(result, memcmp(&a, &b, sizeof a) == 0 ? MPI_IDENT : same_members ? MPI_SIMILAR : MPI_UNEQUAL);
        expect(first, a);
        expect(second, b);
    }
    MPI_Group_free(&world);
}

void ranges_select_and_exclude(void)
{
    list all = {0};
    for (; all.size < check_size; all.size++) all.ranks[all.size] = all.size;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int stride = 1; stride <= 3; stride++) {
        int range[1][3] = {{check_size - 1, 0, -stride}};
        list chosen = {0};
        for (int rank = check_size - 1; rank >= 0; rank -= stride) chosen.ranks[chosen.size++] = rank;
        MPI_Group made;
        MPI_Group_range_incl(world, 1, range, &made);
        expect(made, chosen);
        MPI_Group_range_excl(world, 1, range, &made);
        expect(made, append_those((list){0}, &all, &chosen, false));
        MPI_Group_excl(world, chosen.size, chosen.ranks, &made);
        expect(made, append_those((list){0}, &all, &chosen, false));
    }
    MPI_Group_free(&world);
}

void bad_group_arguments_are_refused(void)
{
    MPI_Group made;
    int size;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    CHECK_ERROR(MPI_Group_incl(world, 1, &check_size, &made), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Group_range_incl(world, 1, ((int[][3]){{0, 0, 0}}), &made), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Group_size(MPI_GROUP_NULL, &size), MPI_ERR_GROUP);
    made = world;
    MPI_Group_free(&world);
#ifdef HALOWAVE_MPI
    CHECK_ERROR(MPI_Group_size(made, &size), MPI_ERR_GROUP);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    CHECK_ERROR(MPI_Group_excl(world, 2, ((int[]){0, 0}), &made), MPI_ERR_RANK);
    MPI_Group_free(&world);
#endif
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
