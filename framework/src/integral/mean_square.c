#include "integral/mean_square.h"

#include "integral/round.h"

#include <math.h>

void hwi_mean_square_raise(hwi_mean_square *mean, uint64_t top)
{
    const uint64_t rise = top - mean->top;
    for (uint64_t level = HWI_MEAN_SQUARE_LEVELS; level-- > 0;)
        mean->sums[level] = level >= rise ? mean->sums[level - rise] : 0;
    mean->top = top;
}

void hwi_mean_square_merge(hwi_mean_square *mean, hwi_mean_square other)
{
    if (other.top > mean->top) hwi_mean_square_raise(mean, other.top);
    hwi_mean_square_raise(&other, mean->top);
    for (int level = 0; level < HWI_MEAN_SQUARE_LEVELS; level++) mean->sums[level] += other.sums[level];
    mean->count += other.count;
}

void hwi_mean_square_reduce(MPI_Comm comm, hwi_mean_square *means, int count)
{
    uint64_t tops[HWI_MOST_BINS];
    for (int i = 0; i < count; i++) tops[i] = means[i].top;
    MPI_Allreduce(MPI_IN_PLACE, tops, count, MPI_UINT64_T, MPI_MAX, comm);
    for (int i = 0; i < count; i++) hwi_mean_square_raise(&means[i], tops[i]);
    MPI_Allreduce(MPI_IN_PLACE, means, count * (int)(sizeof *means / sizeof *tops), MPI_UINT64_T, MPI_SUM, comm);
    for (int i = 0; i < count; i++) means[i].top = tops[i];
}

void hwi_mean_square_roots(const hwi_mean_square *means, int count, double *roots)
{
    uint64_t top = 0;
    for (int i = 0; i < count; i++) top = means[i].top > top ? means[i].top : top;
    for (int i = 0; i < count; i++) {
        double sum = 0;
        for (int level = HWI_MEAN_SQUARE_LEVELS - 1; level >= 0; level--)
            sum = sum * 0x1p-16 + (double)means[i].sums[level];
        roots[i] = means[i].count ? ldexp(sqrt(sum / (double)means[i].count), -8 * (int)(top - means[i].top)) : -1;
    }
}
