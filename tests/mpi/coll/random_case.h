/* Seeded cases of collectives: a communicator, a form, a root and a size, on which all its ranks agree. */
#ifndef TESTS_MPI_COLL_RANDOM_CASE_H
#define TESTS_MPI_COLL_RANDOM_CASE_H

#include "check.h"

#include <stdbool.h>

enum { MAX_RANKS = 64 };

typedef enum call_form { BLOCKING, NONBLOCKING, PERSISTENT } call_form;

typedef struct random_case {
    MPI_Comm comm;
    bool inter, in_place;
    int rank, size, peers;
    int ids[MAX_RANKS], peer_ids[MAX_RANKS]; /* world ranks */
    int root;                                /* as this rank passes it */
    bool is_root, is_member;                 /* an intra-communicator's root is both */
    int root_id;
    int count; /* from 0 to sizes that take several rounds through shared memory */
    int salt;
    call_form form;
    MPI_Request request; /* of a persistent case, which runs twice */
} random_case;

/** Run `body` for `count` cases on communicators of every size, inter-communicators among them. */
void run_random_cases(void (*body)(random_case *), int count, bool with_inter);

/** A number that depends on all the arguments and is not negative. */
int mix(int a, int b, int c);

/** Finish what COLLECTIVE began. */
void finish_collective(random_case *t);

/* MPICH 4.0 has persistent collectives, but several of them copy a rank's own block only when the request is made. */
#define TRIES_PERSISTENT (MPI_VERSION >= 5)

#if TRIES_PERSISTENT
#define PERSIST(t, function, ...) function(__VA_ARGS__, (t)->comm, MPI_INFO_NULL, &(t)->request)
#else
#define PERSIST(t, function, ...) 0
#endif

/** Call a collective in the case's form. The communicator is added to the arguments. */
#define COLLECTIVE(t, Name, Iname, ...)                                                      \
    ((t)->form == BLOCKING              ? MPI_##Name(__VA_ARGS__, (t)->comm)                 \
     : (t)->form == NONBLOCKING         ? MPI_##Iname(__VA_ARGS__, (t)->comm, &(t)->request) \
     : (t)->request == MPI_REQUEST_NULL ? PERSIST(t, MPI_##Name##_init, __VA_ARGS__)         \
                                        : 0,                                                 \
     finish_collective(t))

#endif
