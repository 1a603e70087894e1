/* Groups: ordered sets of processes, which never change once made. */
#ifndef HWM_OBJECT_GROUP_H
#define HWM_OBJECT_GROUP_H

#include "object/object.h"

typedef struct hwm_group {
    hwm_object object;
    int size;
    int rank;          /* this process's, or MPI_UNDEFINED */
    int handles;       /* how many of the references the user holds */
    void *session;     /* the handle of the one that it derives from, or NULL */
    int *ranks;        /* by world rank; made on first use */
    int world_ranks[]; /* by rank in the group */
} hwm_group;

/** MPI_GROUP_EMPTY. */
extern HWM_HIDDEN hwm_group hwm_empty_group;

/** An empty group with one reference and space for `capacity` members, in the session of `parent`, which may be NULL.
 *  Fill it with hwm_group_append. */
hwm_group *hwm_group_create(const hwm_group *parent, int capacity);
void hwm_group_append(hwm_group *group, int world_rank);

/** Returns `group`. */
hwm_group *hwm_group_retain(hwm_group *group);

/** Accepts NULL. */
void hwm_group_release(hwm_group *group);

/** A handle for the user, which holds a reference of its own until hwm_group_free_handle. */
void *hwm_group_get_handle(hwm_group *group);
void hwm_group_free_handle(hwm_group *group);

/** A process's rank in the finished group, or MPI_UNDEFINED. Takes constant time after the first call. */
int hwm_group_find(hwm_group *group, int world_rank);

/** The first rank of `group` that is also in `other` (if `inside`) or that is not; MPI_UNDEFINED without one. */
int hwm_group_first(const hwm_group *group, hwm_group *other, bool inside);

/** MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int hwm_group_compare(const hwm_group *first, hwm_group *second);

#endif
