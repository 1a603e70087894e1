/* A rank's position in a binomial tree. Ranks are counted relative to the root, so each subtree is a contiguous
 * range. */
#ifndef HWM_COLL_ALGORITHMS_BINOMIAL_H
#define HWM_COLL_ALGORITHMS_BINOMIAL_H

#include "coll/schedule.h"

typedef struct hwm_binomial {
    int rank, size;
    int parent;  /* MPI_PROC_NULL for the root */
    int members; /* of the subtree, this rank included. Its children lie at each smaller power of two */
} hwm_binomial;

static inline hwm_binomial hwm_binomial_of(const hwm_comm *comm, int root)
{
    int rank = comm->rank, size = comm->size;
    if (rank == root) return (hwm_binomial){rank, size, MPI_PROC_NULL, size};
    int relative_rank = (rank - root + size) % size, to_parent = relative_rank & -relative_rank;
    return (hwm_binomial){rank, size, (rank - to_parent + size) % size, (int)hwm_min(to_parent, size - relative_rank)};
}

/** The distance to the child with the deepest subtree, or 0 without children. */
static inline int hwm_binomial_farthest(hwm_binomial tree)
{
    return tree.members > 1 ? 1 << (31 - __builtin_clz(tree.members - 1)) : 0;
}

static inline int hwm_binomial_rank(hwm_binomial tree, int distance)
{
    return (tree.rank + distance) % tree.size;
}

#endif
