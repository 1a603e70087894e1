/* Vector clocks. A strand is a line of events in one rank: strand 0, or while OpenMP threads run side by side one for
 * each thread. A strand's clock says up to what time it knows the events of every strand of the node.
 *
 * Synchronisation passes knowledge through the node's shared memory: one side releases its clock under a key, and the
 * other acquires what that key holds. Keys share a table of fixed size. A collision only adds order, so it can hide a
 * race but never invents one. Callers hold the checker's lock. */
#ifndef HWM_CHECK_CLOCKS_H
#define HWM_CHECK_CLOCKS_H

#include "util/base.h"

enum { HWM_STRANDS = 8 };

/** When something happened. A time of 0 stands for not yet. */
typedef struct hwm_stamp {
    uint64_t strand : 20; /* among all of the node's */
    uint64_t time : 44;
} hwm_stamp;

typedef enum hwm_key_kind {
    HWM_KEY_MESSAGE,    /* a sender, and a serial */
    HWM_KEY_MATCH,      /* the same, from the receiver of a synchronous send */
    HWM_KEY_RECEIVED,   /* a rank: messages that matched a receive of it for which the program has no request */
    HWM_KEY_COLLECTIVE, /* a context, and the number of a call */
    HWM_KEY_POST,       /* these four: a window's context, and a target */
    HWM_KEY_COMPLETE,
    HWM_KEY_SHARED_LOCK,
    HWM_KEY_EXCLUSIVE_LOCK,
    HWM_KEY_WINDOW_SYNC, /* a shared window's context */
    HWM_KEY_FLAG,        /* a rank: writes to its windows that a poll could see */
    HWM_KEY_THREADS,     /* a rank, and one of the ways in which its threads synchronise */
    HWM_KEY_OTHER,       /* all calls that may synchronise ranks and have no key of their own */
} hwm_key_kind;

/** 0 stands for no key. Keys that differ only a little in `index` never collide. */
typedef uint64_t hwm_order_key;
hwm_order_key hwm_order_key_of(hwm_key_kind kind, uint64_t object, uint64_t index);

void hwm_clocks_start(void);

hwm_stamp hwm_clock_now(int strand);

/** Whether the stamped event happened before what the strand does now. */
bool hwm_clock_knows(int strand, hwm_stamp stamp);

void hwm_clock_release(int strand, hwm_order_key key);
void hwm_clock_acquire(int strand, hwm_order_key key);

/** Add what one key holds to another. */
void hwm_clock_forward(hwm_order_key from, hwm_order_key to);

/** A strand of this rank learns all that another has done. */
void hwm_clock_learn(int strand, int from);

/** How many strands any rank has used. */
int hwm_strand_count(void);

#endif
