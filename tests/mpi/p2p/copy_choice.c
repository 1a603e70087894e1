/* The choice between one copy and two, on simulated times. */
#include "p2p/copy_choice.h"

#include "../check.h"

typedef struct machine {
    double twice, once; /* the cost of each way */
    double cold;        /* of one copy just after two */
} machine;

/* The time of the messages, over what the better way alone would take. One in 20 is delayed by other work. */
static double relative_time(hwm_copy_choice *choice, machine costs, int messages, uint64_t *seed)
{
    double total = 0;
    for (int i = 0, previous = 0; i < messages; i++) {
        int single = hwm_copy_choice_next(choice);
        double cost = !single ? costs.twice : previous ? costs.once : costs.cold;
        hwm_copy_choice_record(choice, cost * (check_random(seed, 20) ? 1 + check_random(seed, 50) * 1e-3 : 100));
        total += cost;
        previous = single;
    }
    return total / messages / (costs.once < costs.twice ? costs.once : costs.twice);
}

static void the_quicker_way_is_found_and_found_again_after_a_change(void)
{
    static const machine machines[] = {{55, 20, 80}, {4, 14, 14}, {10, 8, 17}, {10, 17, 17}, {10, 10, 10}};
    uint64_t seed = 3;
    for (int64_t bytes = 64 << 10; bytes <= 4 << 20; bytes *= 8) {
        hwm_copy_choice choice = hwm_copy_choice_initial(bytes);
        for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
            relative_time(&choice, machines[i], 1100, &seed);
            CHECK(relative_time(&choice, machines[i], 20000, &seed) < 1.05);
        }
    }
}

int main(int argc, char **argv)
{
    static const check_case cases[] = {CHECK_CASE(the_quicker_way_is_found_and_found_again_after_a_change)};
    return CHECK_MAIN(argc, argv, MPI_THREAD_SINGLE, cases);
}
