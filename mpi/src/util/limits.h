/* The process's limits on resources. */
#ifndef HWM_UTIL_LIMITS_H
#define HWM_UTIL_LIMITS_H

#include <stdbool.h>
#include <sys/resource.h>

/** Adds `more` to a soft limit, so that the program keeps what it had for itself. False if the hard limit allowed only
 *  a part. */
static inline bool hwm_limit_raise(int resource, rlim_t more)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit)) return false;
    bool fits = more <= limit.rlim_max - limit.rlim_cur;
    limit.rlim_cur = fits ? limit.rlim_cur + more : limit.rlim_max;
    return setrlimit(resource, &limit) == 0 && fits;
}

static inline unsigned long long hwm_soft_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) ? RLIM_INFINITY : limit.rlim_cur;
}

#endif
