/* How a communicator's ranks lie on nodes, for collectives that cross the network once for each node.
 *
 * The communicators here are views: they have their owner's context, and only renumber its ranks for a schedule. So
 * they are made without communication, and serve non-blocking and persistent calls too. */
#ifndef HWM_COLL_NODES_H
#define HWM_COLL_NODES_H

#include "object/comm.h"

typedef struct hwm_nodes {
    int count;
    hwm_comm *node;    /* the ranks of this one */
    hwm_comm *leaders; /* the first rank of each; NULL on the others */

    /* The reduction tree of coll/tree.h is cut into subtrees that each lie on one node, or nearly. Reducing within
     * subtrees and then among their first ranks therefore gives the usual bits. NULL unless the ranks of each node are
     * consecutive. */
    hwm_comm *subtree, *subtree_leaders;
    int subtree_leaves;

    struct {
        int node, rank; /* in `leaders`, and in that node's `node` */
    } locations[];      /* by rank */
} hwm_nodes;

/** NULL unless the intra-communicator has several nodes, and several ranks on one of them. Local. */
const hwm_nodes *hwm_nodes_of(hwm_comm *comm);

/** The index of a rank's subtree, which is its leader's rank in `subtree_leaders`; and the first rank of a subtree. */
int hwm_subtree_of(const hwm_comm *comm, int rank);
int hwm_subtree_leader(const hwm_comm *comm, int subtree);

#endif
