#include "random_case.h"

int mix(int a, int b, int c)
{
    uint32_t bits = ((uint32_t)a * 2654435761U ^ (uint32_t)b) * 2246822519U + (uint32_t)c * 3266489917U;
    return (int)((bits ^ bits >> 15) & 0x7fffffff);
}

void finish_collective(random_case *t)
{
    if (t->form == PERSISTENT) MPI_Start(&t->request);
    if (t->form != BLOCKING) MPI_Wait(&t->request, MPI_STATUS_IGNORE);
}

static int list_ids(MPI_Comm comm, int (*get_group)(MPI_Comm, MPI_Group *), int ids[])
{
    MPI_Group group, world;
    int size;
    get_group(comm, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_size(group, &size);
    for (int rank = 0; rank < size; rank++) MPI_Group_translate_ranks(group, 1, &rank, world, &ids[rank]);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    return size;
}

/* The first `cut` world ranks and the rest, each in reverse order: side by side, or joined. */
static random_case set_up(int cut, bool inter)
{
    random_case t = {.inter = inter, .request = MPI_REQUEST_NULL};
    MPI_Comm_split(MPI_COMM_WORLD, check_rank < cut, -check_rank, &t.comm);
    if (inter) {
        MPI_Comm half = t.comm;
        MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, check_rank < cut ? check_size - 1 : cut - 1, 0, &t.comm);
        MPI_Comm_free(&half);
    }
    MPI_Comm_rank(t.comm, &t.rank);
    t.size = list_ids(t.comm, MPI_Comm_group, t.ids);
    t.peers = list_ids(t.comm, inter ? MPI_Comm_remote_group : MPI_Comm_group, t.peer_ids);
    return t;
}

static void draw(random_case *t, int cut, uint64_t *seed)
{
    static const int limits[] = {3, 3, 20, 20, 300, 300, 1500, 6000, 24000};
    t->count = check_random(seed, limits[check_random(seed, sizeof limits / sizeof *limits)]);
    t->salt = check_random(seed, 1 << 30);
    t->in_place = check_random(seed, 3) == 0 && !t->inter;
    int form = check_random(seed, 5);
    t->form = form == 0 ? NONBLOCKING : form == 1 && TRIES_PERSISTENT ? PERSISTENT : BLOCKING;

    int pick = check_random(seed, 1 << 20);
    t->is_member = !t->inter || (check_rank < cut) == pick % 2;
    t->root = pick / 2 % (t->is_member ? t->peers : t->size);
    t->root_id = (t->is_member ? t->peer_ids : t->ids)[t->root];
    t->is_root = t->root_id == check_rank;
    if (!t->is_member) t->root = t->is_root ? MPI_ROOT : MPI_PROC_NULL;
}

static void run_on(void (*body)(random_case *), int count, int cut, bool inter, uint64_t *seed)
{
    const char *name = check_current;
    char described[200];
    random_case t = set_up(cut, inter);
    for (int i = 0; i < count; i++) {
        draw(&t, cut, seed);
        snprintf(described, sizeof described, "%s (size %d, inter %d, form %d, in place %d, count %d, salt %d)", name,
                 t.size, t.inter, t.form, t.in_place, t.count, t.salt);
        check_current = described;
        body(&t);
        if (t.request == MPI_REQUEST_NULL) continue;
        t.salt += 1 << 30; /* new values in the same shape */
        body(&t);
        MPI_Request_free(&t.request);
    }
    check_current = name;
    MPI_Comm_free(&t.comm);
}

void run_random_cases(void (*body)(random_case *), int count, bool with_inter)
{
    CHECK(check_size <= MAX_RANKS);
    uint64_t seed = strlen(check_current) + 100 * check_size;
    for (int cut = 0; cut <= check_size / 2; cut++) run_on(body, count, cut, false, &seed);
    for (int cut = 1; with_inter && cut <= check_size / 2; cut += 3) run_on(body, count, cut, true, &seed);
}
