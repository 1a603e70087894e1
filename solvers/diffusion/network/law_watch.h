/* What a network's laws in u and t do between the states that a scheme looks at: peaks that shorten the stable step,
 * jumps that leave an implicit equation without a root, and values of u at which they are not allowed.
 *
 * A law that also varies in space or with a map is watched for peaks by its factors in u and t, and for the rest at the
 * middle of the grid, with the maps at 1. */
#ifndef SOLVERS_DIFFUSION_NETWORK_LAW_WATCH_H
#define SOLVERS_DIFFUSION_NETWORK_LAW_WATCH_H

#include "diffusion/network/network.h"

typedef struct law_watch law_watch;

/** Collective; the rest are local. The network must outlive it. Destroy it after a failure too. */
hw_status law_watch_create(const network *net, law_watch **result);
void law_watch_destroy(law_watch *self);

/** Whether a law may be over a tenth stiffer inside a range of u and a span of time than at their ends. It always
 *  may if it does not come apart into factors of place and of u and t. */
bool law_watch_has_peak(law_watch *self, const double range[2], double start, double end);

/** Whether a source, a wall or a capacity with no enthalpy has a peak or a dip inside a range of u, at a time. */
bool law_watch_has_feature(law_watch *self, const double range[2], double time);

/** Fails if a capacity with no enthalpy has a peak within a 16th of a range of u. Only adaptive steps follow that. */
hw_status law_watch_check_capacity(law_watch *self, const double range[2], double time);

typedef struct {
    const quantity *given; /**< NULL if there is no jump. */
    double u;
    bool conducts; /**< Whether it is a conductivity's. Those of sources and walls are found first. */
} law_jump;

law_jump law_watch_find_jump(law_watch *self, const double range[2], double time);

/** Whether the slopes at the ends of a range of u miss a jump or a steep part of a law inside it. */
bool law_watch_is_sharp(law_watch *self, const double range[2], double time);

/** Shorten the moves from `from` to `to` that end where a conductivity or a capacity is negative, or where one of them
 *  or the source has no value. Threads may call it at the same time. */
void law_watch_hold_back(const law_watch *self, const span *cells, double time, const double *from, double *to);

#endif
