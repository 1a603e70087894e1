/* Fast sweeping and a transport sweep as plain serial loops. Prints the seconds, set-up included, and the sum of the
 * result. Usage: plain_sweeps eikonal|transport N */
#include "sweep_problems.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double least(double a, double b)
{
    return a < b ? a : b;
}

/* Like halowave, it stops after the first sweep that changes nothing. */
static double *eikonal(long n)
{
    double(*time)[n] = malloc(n * sizeof *time), (*crossing)[n] = malloc(n * sizeof *crossing);
    if (!time || !crossing) exit(1);
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            time[i][j] = i == n / 2 && j == n / 2 ? 0 : FAR, crossing[i][j] = slowness(j, i, n);
    for (int sweep = 0, changed = 1; changed; sweep++) {
        const long down = sweep & 2 ? -1 : 1, along = sweep & 1 ? -1 : 1;
        changed = 0;
        for (long i = down > 0 ? 1 : n - 2; i > 0 && i < n - 1; i += down)
            for (long j = along > 0 ? 1 : n - 2; j > 0 && j < n - 1; j += along) {
                const double a = least(time[i - 1][j], time[i + 1][j]), b = least(time[i][j - 1], time[i][j + 1]);
                const double f = crossing[i][j], gap = fabs(a - b);
                const double arrival = gap >= f ? least(a, b) + f : (a + b + sqrt(2 * (f * f) - gap * gap)) / 2;
                if (arrival < time[i][j]) time[i][j] = arrival, changed = 1;
            }
    }
    free(crossing);
    return *time;
}

static double *transport(long n)
{
    double(*intensity)[n][n] = calloc(n, sizeof *intensity), (*flux)[n][n] = calloc(n, sizeof *flux);
    double(*source)[n][n] = malloc(n * sizeof *source), (*sigma)[n][n] = malloc(n * sizeof *sigma);
    if (!intensity || !flux || !source || !sigma) exit(1);
    for (long z = 0; z < n; z++)
        for (long y = 0; y < n; y++)
            for (long x = 0; x < n; x++) source[z][y][x] = emission(x, y, z), sigma[z][y][x] = opacity(x, y, z);
    const double s[3] = {0.5 * (double)n, 0.6 * (double)n, 0.7 * (double)n};
    for (int octant = 0; octant < 8; octant++) {
        const long dx = octant & 1 ? -1 : 1, dy = octant & 2 ? -1 : 1, dz = octant & 4 ? -1 : 1;
        for (long z = dz > 0 ? 1 : n - 2; z > 0 && z < n - 1; z += dz)
            for (long y = dy > 0 ? 1 : n - 2; y > 0 && y < n - 1; y += dy) {
                double last = 0;
                for (long x = dx > 0 ? 1 : n - 2; x > 0 && x < n - 1; x += dx) {
                    const double inflow = s[0] * last + s[1] * intensity[z][y - dy][x] + s[2] * intensity[z - dz][y][x];
                    intensity[z][y][x] = last = (source[z][y][x] + inflow) / (sigma[z][y][x] + s[0] + s[1] + s[2]);
                    flux[z][y][x] += 0.125 * last;
                }
            }
    }
    free(intensity);
    free(source);
    free(sigma);
    return **flux;
}

int main(int argc, char **argv)
{
    if (argc != 3) return 2;
    const long n = strtol(argv[2], NULL, 10);
    const int is_2d = strcmp(argv[1], "eikonal") == 0;
    const double begin = omp_get_wtime();
    double *result = is_2d ? eikonal(n) : transport(n);
    const double seconds = omp_get_wtime() - begin;
    long double sum = 0;
    for (long at = 0; at < (is_2d ? 1 : n) * n * n; at++) sum += result[at] < FAR ? result[at] : 0;
    printf("%.6f %.10Lg\n", seconds, sum);
    free(result);
    return 0;
}
