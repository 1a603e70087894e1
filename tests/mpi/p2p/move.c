/* The library's copy of users' data, at the distances where it avoids glibc and around them. */
#include "util/move.h"

#include "../check.h"

static void random_moves_match_memmove(void)
{
    enum { PAGE = 4096, MAX_BYTES = 3 * PAGE, CAPACITY = 12 * PAGE };
    static char start[CAPACITY], actual[CAPACITY], expected[CAPACITY];
    uint64_t seed = 5;
    for (int byte = 0; byte < CAPACITY; byte++) start[byte] = (char)check_random(&seed, 256);
    for (int round = 0; round < 3000; round++) {
        const int from = 4 * PAGE + check_random(&seed, PAGE);
        const int to = from + (check_random(&seed, 7) - 3) * PAGE + check_random(&seed, 80) - 8;
        const int bytes = round % 4 ? check_random(&seed, MAX_BYTES) : check_random(&seed, 7) * HWM_SHORT_MOVE;
        memcpy(actual, start, CAPACITY);
        memcpy(expected, start, CAPACITY);
        hwm_move(actual + to, actual + from, bytes);
        memmove(expected + to, expected + from, bytes);
        CHECK(memcmp(actual, expected, CAPACITY) == 0);
        if (bytes <= HWM_SHORT_MOVE) continue;
        memcpy(actual, start, CAPACITY);
        hwm_move_by_vectors(actual + to, actual + from, bytes); /* which hwm_move calls only on some processors */
        CHECK(memcmp(actual, expected, CAPACITY) == 0);
    }
}

static const check_case cases[] = {CHECK_CASE(random_moves_match_memmove)};

int main(int argc, char **argv)
{
    return CHECK_MAIN(argc, argv, MPI_THREAD_SINGLE, cases);
}
