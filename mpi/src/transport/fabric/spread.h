/* Spreading a node's ranks over its network cards. A pure function, so that the ranks agree without a message. */
#ifndef HWM_TRANSPORT_FABRIC_SPREAD_H
#define HWM_TRANSPORT_FABRIC_SPREAD_H

#include <sched.h>
#include <stdbool.h>

enum { HWM_MAX_CARDS = 64 };

/** The card of `rank`, given the processors next to each card and those that each rank up to this one may run on.
 *  The ranks choose in turn: each takes the least used of the cards next to it, or of all if none is. */
static inline int hwm_spread_over_cards(const cpu_set_t *cards, int card_count, const cpu_set_t *ranks, int rank)
{
    int users[HWM_MAX_CARDS] = {0}, best = 0;
    for (int chooser = 0; chooser <= rank; chooser++) {
        bool best_is_near = false;
        best = 0;
        for (int card = 0; card < card_count; card++) {
            cpu_set_t common;
            CPU_AND(&common, &cards[card], &ranks[chooser]);
            bool near = CPU_COUNT(&common) > 0;
            if (near == best_is_near ? users[card] >= users[best] : best_is_near) continue;
            best = card;
            best_is_near = near;
        }
        users[best]++;
    }
    return best;
}

#endif
