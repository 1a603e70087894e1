#include "p2p/copy_choice.h"

enum {
    LIKELY_SINGLE_BYTES = 512 << 10,
    SAMPLES = 3, /* each way. The first after a change finds the data in the wrong cache, and any may be delayed */
    FIRST_PERIOD = 8,
    SHORTEST_PERIOD = 64,
    LONGEST_PERIOD = 1024,
    TIME_PER_LOSS = 50,
};

/* The other way must be clearly quicker, or noise would decide. */
static const double MARGIN = 0.95;

hwm_copy_choice hwm_copy_choice_initial(int64_t bytes)
{
    return (hwm_copy_choice){.single = bytes >= LIKELY_SINGLE_BYTES, .countdown = FIRST_PERIOD};
}

bool hwm_copy_choice_next(const hwm_copy_choice *choice)
{
    return choice->single != (choice->countdown <= SAMPLES);
}

static void end_trial(hwm_copy_choice *choice)
{
    bool single = choice->single != (choice->best[!choice->single] < MARGIN * choice->best[choice->single]);
    double period = TIME_PER_LOSS * SAMPLES * (choice->best[!single] / choice->best[single] - 1);
    int countdown = period > LONGEST_PERIOD ? LONGEST_PERIOD : period > SHORTEST_PERIOD ? (int)period : SHORTEST_PERIOD;
    /* A change may rest on delays that hit all samples of one way, so it is checked soon. */
    *choice = (hwm_copy_choice){.single = single, .countdown = single == choice->single ? countdown : SHORTEST_PERIOD};
}

void hwm_copy_choice_record(hwm_copy_choice *choice, double nanoseconds_per_byte)
{
    double *best = &choice->best[hwm_copy_choice_next(choice)];
    if (choice->countdown <= 2 * SAMPLES && (*best == 0 || nanoseconds_per_byte < *best)) *best = nanoseconds_per_byte;
    if (--choice->countdown == 0) end_trial(choice);
}
