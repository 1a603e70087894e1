/* Synchronisation orders and excludes what it should. */
#include "test_window.h"

#include <pthread.h>
#include <sched.h>

static MPI_Group group_of(int rank)
{
    MPI_Group world, one;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &rank, &one);
    MPI_Group_free(&world);
    return one;
}

/* Each rank scribbles on its cell between epochs, which a put that came before the post would not survive. */
WINDOW_CASE(post_start_complete_wait_passes_values_round_a_ring)
{
    MPI_Group left = group_of(on->left), right = group_of(on->right);
    for (int round = 1; round <= 12; round++) {
        int value = 100 * round + check_rank, assertion = round % 3 ? 0 : MPI_MODE_NOCHECK, seen = -1;
        on->cells[0] = -1;
        on->cells[1] = round;
        MPI_Win_post(left, assertion, on->win);
        if (assertion) MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_start(right, assertion, on->win);
        if (round % 4) {
            MPI_Put(&value, 1, MPI_INT, on->right, window_displacement(on, on->right, 0), 1, MPI_INT, on->win);
            MPI_Get(&seen, 1, MPI_INT, on->right, window_displacement(on, on->right, 1), 1, MPI_INT, on->win);
        }
        MPI_Win_complete(on->win);
        for (int ended = round % 2; !ended;) MPI_Win_test(on->win, &ended);
        if (round % 2) MPI_Win_wait(on->win);
        CHECK_EQUAL(on->cells[0], round % 4 ? 100 * round + on->left : -1);
        CHECK_EQUAL(seen, round % 4 ? round : -1);
    }
    MPI_Group_free(&left);
    MPI_Group_free(&right);
}

/* Writers raise two cells one after the other, yielding in between; readers must never see them differ. */
WINDOW_CASE(exclusive_locks_protect_a_read_and_a_write)
{
    enum { ROUNDS = 11 };
    for (int round = 0; round < ROUNDS; round++) {
        int pair[2];
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, on->win);
        MPI_Get(pair, 2, MPI_INT, 0, window_displacement(on, 0, 0), 2, MPI_INT, on->win);
        for (int cell = 0; cell < 2; cell++) {
            MPI_Win_flush(0, on->win);
            sched_yield();
            pair[cell]++;
            MPI_Put(&pair[cell], 1, MPI_INT, 0, window_displacement(on, 0, cell), 1, MPI_INT, on->win);
        }
        MPI_Win_unlock(0, on->win);
        round % 2 ? MPI_Win_lock_all(0, on->win) : MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, on->win);
        MPI_Get(pair, 2, MPI_INT, 0, window_displacement(on, 0, 0), 2, MPI_INT, on->win);
        round % 2 ? MPI_Win_unlock_all(on->win) : MPI_Win_unlock(0, on->win);
        CHECK_EQUAL(pair[0], pair[1]);
    }
    window_sync_all(on);
    if (check_rank == 0) CHECK_EQUAL(on->cells[0], ROUNDS * check_size);
}

static int draw_by_adding(const test_window *on)
{
    int one = 1, ticket;
    MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, window_displacement(on, 0, 0), MPI_SUM, on->win);
    MPI_Win_flush_local(0, on->win);
    return ticket;
}

static int draw_by_swapping(const test_window *on)
{
    for (int guess = 0, seen;; guess = seen) {
        int next = guess + 1;
        MPI_Compare_and_swap(&next, &guess, &seen, MPI_INT, 0, window_displacement(on, 0, 1), on->win);
        MPI_Win_flush(0, on->win);
        if (seen == guess) return seen;
    }
}

WINDOW_CASE(atomics_hand_out_each_ticket_once)
{
    enum { DRAWS = 23 };
    int tally[WINDOW_RANK_LIMIT * DRAWS] = {0}, total = check_size * DRAWS;
    MPI_Win_lock_all(MPI_MODE_NOCHECK, on->win);
    for (int draw = 0; draw < DRAWS; draw++) {
        tally[draw_by_adding(on)] += 1;
        tally[draw_by_swapping(on)] += 1000;
    }
    MPI_Win_unlock_all(on->win);
    MPI_Allreduce(MPI_IN_PLACE, tally, total, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int ticket = 0; ticket < total; ticket++) CHECK_EQUAL(tally[ticket], 1001);
}

/* Watching a cell while others update it is a race by intent, which the unified memory model allows. */
__attribute__((no_sanitize("thread"))) static int watch(const volatile int *cell)
{
    return *cell;
}

/* Rank 0 makes no MPI call until every other rank has finished a whole epoch and begun another. */
WINDOW_CASE(passive_access_progresses_while_the_target_computes)
{
    static int block[WINDOW_CELLS - 1];
    if (check_rank == 0) {
        while (watch(on->cells) != check_size - 1) sched_yield();
    } else {
        block[0] = 1;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, on->win);
        MPI_Accumulate(block, WINDOW_CELLS - 1, MPI_INT, 0, window_displacement(on, 0, 1), WINDOW_CELLS - 1, MPI_INT,
                       MPI_SUM, on->win);
        MPI_Win_unlock(0, on->win);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, on->win);
        draw_by_adding(on);
        MPI_Win_unlock(0, on->win);
    }
    window_sync_all(on);
    if (check_rank == 0) CHECK_EQUAL(on->cells[1], check_size - 1);
}

WINDOW_CASE(polling_ones_own_window_lets_a_writer_in)
{
    int token = 1;
    if (check_rank > 0) {
        for (token = 0; !token;) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, check_rank, 0, on->win);
            token = on->cells[0];
            MPI_Win_unlock(check_rank, on->win);
        }
    }
    CHECK_EQUAL(token, check_rank + 1);
    token++;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, on->right, 0, on->win);
    MPI_Put(&token, 1, MPI_INT, on->right, window_displacement(on, on->right, 0), 1, MPI_INT, on->win);
    MPI_Win_unlock(on->right, on->win);
}

enum { THREAD_DRAWS = 31 };

static void *draw_many(void *on)
{
    for (int draw = 0, last = -1; draw < THREAD_DRAWS; draw++) {
        int ticket = draw_by_adding(on);
        CHECK(ticket > last);
        last = ticket;
    }
    return NULL;
}

/* Without MPI_THREAD_MULTIPLE, the main thread draws alone. */
WINDOW_CASE(threads_accumulate_at_once)
{
    int level;
    MPI_Query_thread(&level);
    int others = level == MPI_THREAD_MULTIPLE ? 2 : 0;
    pthread_t threads[2];
    MPI_Win_lock_all(0, on->win);
    for (int i = 0; i < others; i++) CHECK_EQUAL(pthread_create(&threads[i], NULL, draw_many, (void *)on), 0);
    draw_many((void *)on);
    for (int i = 0; i < others; i++) pthread_join(threads[i], NULL);
    MPI_Win_unlock_all(on->win);
    window_sync_all(on);
    if (check_rank == 0) CHECK_EQUAL(on->cells[0], (others + 1) * THREAD_DRAWS * check_size);
}
