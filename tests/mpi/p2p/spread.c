/* Which network card each rank of a node takes. */
#include "transport/fabric/spread.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

enum { MAX_RANKS = 41, MAX_CARDS = 7, MAX_SOCKETS = 4, CORES = 5 };

static cpu_set_t cores_of(int socket, int first, int count)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int core = first; core < first + count; core++) CPU_SET(socket * CORES + core, &set);
    return set;
}

static void ranks_stay_on_their_socket_and_share_its_cards_evenly(void **state)
{
    (void)state;
    unsigned seed = 7;
    for (int trial = 0; trial < 300; trial++) {
        int sockets = 1 + rand_r(&seed) % MAX_SOCKETS, count = sockets + rand_r(&seed) % (MAX_CARDS - sockets + 1);
        int users[MAX_CARDS] = {0};
        cpu_set_t cards[MAX_CARDS], ranks[MAX_RANKS];
        for (int card = 0; card < count; card++) cards[card] = cores_of(card % sockets, 0, CORES);
        for (int rank = 0; rank < MAX_RANKS; rank++) {
            int socket = trial % 2 ? rank % sockets : rand_r(&seed) % sockets;
            ranks[rank] = cores_of(socket, rand_r(&seed) % CORES, 1);
            int chosen = hwm_spread_over_cards(cards, count, ranks, rank);
            assert_int_equal(chosen % sockets, socket);
            for (int card = socket; card < count; card += sockets) assert_true(users[chosen] <= users[card]);
            users[chosen]++;
        }
    }
}

static void ranks_with_no_card_next_to_them_take_turns(void **state)
{
    (void)state;
    cpu_set_t cards[] = {cores_of(0, 0, 0), cores_of(1, 0, CORES), cores_of(0, 0, 0)}, ranks[MAX_RANKS];
    for (int rank = 0; rank < MAX_RANKS; rank++) {
        ranks[rank] = cores_of(0, 0, CORES);
        assert_int_equal(hwm_spread_over_cards(cards, 3, ranks, rank), rank % 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_stay_on_their_socket_and_share_its_cards_evenly),
        cmocka_unit_test(ranks_with_no_card_next_to_them_take_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
