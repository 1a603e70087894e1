/* Data arrives where it should, whatever its length and layout. */
#include "test_window.h"

static int outgoing[WINDOW_CELLS], incoming[WINDOW_CELLS];

static void fill(int *cells, int count, int first)
{
    for (int i = 0; i < count; i++) cells[i] = first + i;
}

/* The first index at which the cells do not count up from `first`, or `count`. */
static int counts_until(const int *cells, int count, int first)
{
    int i = 0;
    while (i < count && cells[i] == first + i) i++;
    return i;
}

WINDOW_CASE(fenced_puts_and_gets_of_every_length_arrive)
{
    static const int lengths[] = {0, 1, 37, 1024, 1025, 4095, 4097, WINDOW_CELLS - 4};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        int length = lengths[i];
        fill(outgoing, length, 100000 * check_rank + length);
        MPI_Win_fence(MPI_MODE_NOPRECEDE, on->win);
        MPI_Put(outgoing, length, MPI_INT, on->right, window_displacement(on, on->right, 3), length, MPI_INT, on->win);
        MPI_Put(outgoing, length, MPI_INT, MPI_PROC_NULL, 0, length, MPI_INT, on->win);
        MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOPUT, on->win);
        CHECK_EQUAL(counts_until(on->cells + 3, length, 100000 * on->left + length), length);
        CHECK(on->cells[2] == 0 && on->cells[3 + length] == 0);
        MPI_Get(incoming, length, MPI_INT, on->right, window_displacement(on, on->right, 3), length, MPI_INT, on->win);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, on->win);
        CHECK_EQUAL(counts_until(incoming, length, outgoing[0]), length);
    }
}

typedef enum { PUT, GET, ADD, FETCH_AND_ADD, SWAP, FETCH, ACTIONS } action;

typedef struct {
    action action;
    int count, first, local_stride, target_stride;
} step;

static void perform(const test_window *on, step drawn)
{
    MPI_Datatype local, target;
    MPI_Type_vector(drawn.count, 1, drawn.local_stride, MPI_INT, &local);
    MPI_Type_vector(drawn.count, 1, drawn.target_stride, MPI_INT, &target);
    MPI_Type_commit(&local);
    MPI_Type_commit(&target);
    MPI_Aint at = window_displacement(on, on->right, drawn.first);
    MPI_Op op = drawn.action == SWAP ? MPI_REPLACE : drawn.action == FETCH ? MPI_NO_OP : MPI_SUM;
    switch (drawn.action) {
    case PUT: MPI_Put(outgoing, 1, local, on->right, at, 1, target, on->win); break;
    case GET: MPI_Get(incoming, 1, local, on->right, at, 1, target, on->win); break;
    case ADD: MPI_Accumulate(outgoing, 1, local, on->right, at, 1, target, op, on->win); break;
    default: MPI_Get_accumulate(outgoing, 1, local, incoming, 1, local, on->right, at, 1, target, op, on->win);
    }
    MPI_Type_free(&local);
    MPI_Type_free(&target);
}

/* Returns how many fetched values were wrong. */
static int follow(int *model, step drawn)
{
    int wrong = 0;
    for (int i = 0; i < drawn.count; i++) {
        int *cell = &model[drawn.first + i * drawn.target_stride], given = outgoing[i * drawn.local_stride];
        if (drawn.action != PUT && drawn.action != ADD) wrong += incoming[i * drawn.local_stride] != *cell;
        if (drawn.action == PUT || drawn.action == SWAP) *cell = given;
        if (drawn.action == ADD || drawn.action == FETCH_AND_ADD) *cell += given;
    }
    return wrong;
}

/* Every rank draws the same steps, so its model is that of its own cells as well as of its neighbour's. */
WINDOW_CASE(random_strided_transfers_match_a_model)
{
    static int model[WINDOW_CELLS];
    static uint64_t seed = 7;
    memset(model, 0, sizeof model);
    for (int round = 0; round < 4 * ACTIONS; round++) {
        bool fenced = round / ACTIONS % 2;
        step drawn = {.action = round % ACTIONS};
        drawn.count = 1 + check_random(&seed, round < 2 * ACTIONS ? 6000 : 40);
        drawn.first = check_random(&seed, 2000);
        drawn.local_stride = 1 + check_random(&seed, 3);
        drawn.target_stride = 1 + check_random(&seed, 3);
        fill(outgoing, 3 * drawn.count, round);
        fenced ? MPI_Win_fence(0, on->win) : MPI_Win_lock(MPI_LOCK_SHARED, on->right, 0, on->win);
        perform(on, drawn);
        fenced ? MPI_Win_fence(MPI_MODE_NOSUCCEED, on->win) : MPI_Win_unlock(on->right, on->win);
        CHECK_EQUAL(follow(model, drawn), 0);
        if (!fenced) window_sync_all(on);
        CHECK(memcmp(on->cells, model, sizeof model) == 0);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* Far more operations than may be in flight, long ones between short ones. */
WINDOW_CASE(accumulates_from_one_origin_keep_their_order)
{
    enum { STEPS = 301, LONG = 5003 };
    fill(outgoing, WINDOW_CELLS, 1);
    MPI_Aint at = window_displacement(on, on->right, 0);
    MPI_Win_fence(0, on->win);
    for (int i = 0; i < STEPS; i++) {
        int length = i % 100 == 50 ? LONG : 1;
        MPI_Fetch_and_op(NULL, &incoming[i], MPI_INT, on->right, at, MPI_NO_OP, on->win);
        MPI_Accumulate(&outgoing[i], length, MPI_INT, on->right, at, length, MPI_INT, MPI_REPLACE, on->win);
    }
    MPI_Win_fence(0, on->win);
    CHECK_EQUAL(counts_until(incoming, STEPS, 0), STEPS);
    CHECK_EQUAL(on->cells[0], STEPS);
}

/* A short and an int leave a hole in each pair, and the doubles need several passes through a buffer. */
WINDOW_CASE(pairs_and_long_vectors_accumulate)
{
    enum { PAIRS = 1501, DOUBLES = 3001, DOUBLES_AT = 4000 };
    static struct pair {
        short value;
        int index;
    } pairs[PAIRS];
    static double halves[DOUBLES];
    for (int i = 0; i < PAIRS; i++) pairs[i] = (struct pair){(short)(1 + (i + check_rank) % check_size), check_rank};
    for (int i = 0; i < DOUBLES; i++) halves[i] = 0.5 * i;
    MPI_Win_fence(0, on->win);
    MPI_Accumulate(pairs, PAIRS, MPI_SHORT_INT, 0, window_displacement(on, 0, 0), PAIRS, MPI_SHORT_INT, MPI_MAXLOC,
                   on->win);
    MPI_Accumulate(halves, DOUBLES, MPI_DOUBLE, 0, window_displacement(on, 0, DOUBLES_AT), DOUBLES, MPI_DOUBLE, MPI_SUM,
                   on->win);
    MPI_Win_fence(0, on->win);
    if (check_rank != 0) return;
    memcpy(pairs, on->cells, sizeof pairs);
    memcpy(halves, on->cells + DOUBLES_AT, sizeof halves);
    for (int i = 0; i < PAIRS; i++)
        CHECK(pairs[i].value == check_size && (i + pairs[i].index) % check_size == check_size - 1);
    for (int i = 0; i < DOUBLES; i++) CHECK(halves[i] == 0.5 * i * check_size);
}

WINDOW_CASE(requests_free_the_origin_buffer)
{
    MPI_Aint at = window_displacement(on, on->right, 0);
    MPI_Win_lock_all(0, on->win);
    for (int length = 3; length < WINDOW_CELLS; length *= 77) {
        MPI_Request request;
        fill(outgoing, length, 10);
        MPI_Rput(outgoing, length, MPI_INT, on->right, at, length, MPI_INT, on->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int i = 0; i < length; i++) outgoing[i] = 1;
        MPI_Win_flush(on->right, on->win);
        MPI_Raccumulate(outgoing, length, MPI_INT, on->right, at, length, MPI_INT, MPI_SUM, on->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Rget_accumulate(outgoing, length, MPI_INT, incoming, length, MPI_INT, on->right, at, length, MPI_INT,
                            MPI_SUM, on->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_EQUAL(counts_until(incoming, length, 11), length);
        MPI_Win_flush_all(on->win);
        MPI_Rget(incoming, length, MPI_INT, on->right, at, length, MPI_INT, on->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_EQUAL(counts_until(incoming, length, 12), length);
        MPI_Rget(incoming, length, MPI_INT, MPI_PROC_NULL, 0, length, MPI_INT, on->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(request == MPI_REQUEST_NULL);
    }
    MPI_Win_unlock_all(on->win);
}
