/* The media of the two sweeps that user_sweeps.c and plain_sweeps.c time. Neither has a function call in it, so that
 * setting up is a matter of memory. */
#ifndef SWEEP_PROBLEMS_H
#define SWEEP_PROBLEMS_H

#define FAR 1e9

/* Slower towards one edge, with ripples: rays bend, but none turns back. */
static inline double slowness(long x, long y, long n)
{
    return 1 + (double)y / (double)n + 0.002 * (double)((x >> 6 ^ y >> 6) & 1);
}

static inline double emission(long x, long y, long z)
{
    return (double)((x >> 4 ^ y >> 4 ^ z >> 4) & 1);
}

static inline double opacity(long x, long y, long z)
{
    return 1 + (double)((x + y + z) >> 5);
}

#endif
