/* Stencils as a competent programmer writes them: OpenMP, huge pages, rows in blocks, no time tiling, and no walls.
 * Usage: plain_stencils PROBLEM N STEPS. Prints 1e9 cell updates a second, for the best block. */
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { GHOSTS = 4, HUGE_PAGE = 2 << 20, Q = 9, MOST_FIELDS = 2 * Q + 1, MOST_PASSES = 3 };
static long n, row, plane;
static double sums[MOST_PASSES] = {1, 1, 1}, earlier_sums[MOST_PASSES] = {1, 1, 1}; /* by pass: the last two */

/* Each updates the row of n cells that starts at index i, and returns its part of a sum, if it takes one. */
typedef double update(void *const fields[], long i);

static double heat2d(void *const fields[], long i)
{
    const double *restrict u = fields[0];
    double *restrict next = fields[1];
#pragma omp simd
    for (long c = i; c < i + n; c++) next[c] = 0.2 * u[c] + 0.2 * ((u[c - 1] + u[c + 1]) + (u[c - row] + u[c + row]));
    return 0;
}

static double heat3d(void *const fields[], long i)
{
    const double *restrict u = fields[0];
    double *restrict next = fields[1];
#pragma omp simd
    for (long c = i; c < i + n; c++)
        next[c] =
            0.25 * u[c] + 0.125 * ((u[c - 1] + u[c + 1]) + (u[c - row] + u[c + row]) + (u[c - plane] + u[c + plane]));
    return 0;
}

/* The conductances of the faces are worked out beforehand, as halowave's are. */
static double varying(void *const fields[], long i)
{
    const double *restrict u = fields[0], *restrict west = fields[2], *restrict south = fields[3];
    double *restrict next = fields[1];
#pragma omp simd
    for (long c = i; c < i + n; c++)
        next[c] = u[c] + west[c] * (u[c - 1] - u[c]) + west[c + 1] * (u[c + 1] - u[c]) +
                  south[c] * (u[c - row] - u[c]) + south[c + row] * (u[c + row] - u[c]);
    return 0;
}

static double varying3d(void *const fields[], long i)
{
    const double *restrict u = fields[0], *restrict west = fields[2], *restrict south = fields[3];
    const double *restrict below = fields[4];
    double *restrict next = fields[1];
#pragma omp simd
    for (long c = i; c < i + n; c++)
        next[c] = u[c] + west[c] * (u[c - 1] - u[c]) + west[c + 1] * (u[c + 1] - u[c]) +
                  south[c] * (u[c - row] - u[c]) + south[c + row] * (u[c + row] - u[c]) +
                  below[c] * (u[c - plane] - u[c]) + below[c + plane] * (u[c + plane] - u[c]);
    return 0;
}

/* Conductivity 1 + u/2, taken at the mean u of each face. */
static double nonlinear(void *const fields[], long i)
{
    const double *restrict u = fields[0];
    double *restrict next = fields[1];
#pragma omp simd
    for (long c = i; c < i + n; c++) {
        const double here = u[c], west = u[c - 1], east = u[c + 1], south = u[c - row], north = u[c + row];
        const double half = 1 + here / 4;
        next[c] = here + 0.1 * (((half + west / 4) * (west - here) + (half + east / 4) * (east - here)) +
                                ((half + south / 4) * (south - here) + (half + north / 4) * (north - here)));
    }
    return 0;
}

static double gray_scott(void *const fields[], long i)
{
    const double *restrict u = fields[0], *restrict v = fields[2];
    double *restrict next_u = fields[1], *restrict next_v = fields[3];
#pragma omp simd
    for (long c = i; c < i + n; c++) {
        const double reaction = u[c] * v[c] * v[c];
        next_u[c] = 0.17 * u[c] + 0.2 * ((u[c - 1] + u[c + 1]) + (u[c - row] + u[c + row])) + (0.03 - reaction);
        next_v[c] = 0.508 * v[c] + 0.1 * ((v[c - 1] + v[c + 1]) + (v[c - row] + v[c + row])) + reaction;
    }
    return 0;
}

static inline float ring(const float *p, long r)
{
    return (p[-r] + p[r]) + (p[-r * row] + p[r * row]) + (p[-r * plane] + p[r * plane]);
}

/* Order 8. The new level overwrites the oldest, and `courant` is (speed * step / spacing)^2. */
static double acoustic(void *const fields[], long i)
{
    const float *restrict p = fields[0], *restrict courant = fields[2];
    float *restrict old = fields[1];
#pragma omp simd
    for (long c = i; c < i + n; c++)
        old[c] = 2 * p[c] - old[c] +
                 courant[c] * (-205.F / 24 * p[c] + 1.6F * ring(p + c, 1) - 0.2F * ring(p + c, 2) +
                               8.F / 315 * ring(p + c, 3) - 1.F / 560 * ring(p + c, 4));
    return 0;
}

/* D2Q9: nine pairs of arrays, and the mask. Opposite directions share their terms. */
static double lattice(void *const fields[], long i)
{
    const double omega = 1.2, *from[Q];
    double *to[Q];
    const long shift[Q] = {0, 1, row, -1, -row, row + 1, row - 1, -row - 1, 1 - row}, cells = n;
    for (int q = 0; q < Q; q++) {
        from[q] = (double *)fields[2 * q] + i - shift[q];
        to[q] = (double *)fields[2 * q + 1] + i;
    }
    const uint8_t *mask = (uint8_t *)fields[2 * Q] + i;
#define PULL(q) f##q = from[q][c]
#define RELAX(q, r, weight, along)                                                                       \
    const double even##q = (weight) * (rest + 4.5 * (along) * (along)), odd##q = 3 * (weight) * (along); \
    const double new##q = (1 - omega) * f##q + (even##q + odd##q), new##r = (1 - omega) * f##r + (even##q - odd##q);
#define PUSH(q, r) to[q][c] = solid ? f##r : new##q, to[r][c] = solid ? f##q : new##r
#pragma omp simd
    for (long c = 0; c < cells; c++) {
        const double PULL(0), PULL(1), PULL(2), PULL(3), PULL(4), PULL(5), PULL(6), PULL(7), PULL(8);
        const int solid = mask[c];
        const double density = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8, inverse = 1 / density;
        const double ux = (f1 - f3 + f5 - f6 - f7 + f8) * inverse, uy = (f2 - f4 + f5 + f6 - f7 - f8) * inverse;
        const double rest = 1 - 1.5 * (ux * ux + uy * uy), scaled = omega * density;
        const double new0 = (1 - omega) * f0 + 4. / 9 * scaled * rest;
        RELAX(1, 3, 1. / 9 * scaled, ux)
        RELAX(2, 4, 1. / 9 * scaled, uy)
        RELAX(5, 7, 1. / 36 * scaled, ux + uy)
        RELAX(6, 8, 1. / 36 * scaled, uy - ux)
        to[0][c] = solid ? f0 : new0;
        PUSH(1, 3), PUSH(2, 4), PUSH(5, 7), PUSH(6, 8);
    }
    return 0;
}

/* A store of a byte could alias `n` and `row`, so they are copied. */
static double life(void *const fields[], long i)
{
    const uint8_t *restrict here = (uint8_t *)fields[0] + i, *restrict south = here - row, *restrict north = here + row;
    uint8_t *restrict next = (uint8_t *)fields[1] + i;
    const long cells = n;
#pragma omp simd
    for (long c = 0; c < cells; c++) {
        const uint8_t around =
            south[c - 1] + south[c] + south[c + 1] + here[c - 1] + here[c + 1] + north[c - 1] + north[c] + north[c + 1];
        next[c] = (around | here[c]) == 3;
    }
    return 0;
}

/* The sum is rounded as it goes, in whatever order is fastest. */
static double jacobi(void *const fields[], long i)
{
    const double *restrict u = fields[0];
    double *restrict next = fields[1], squares = 0;
#pragma omp simd reduction(+ : squares)
    for (long c = i; c < i + n; c++) {
        next[c] = ((u[c - 1] + u[c + 1]) + (u[c - row] + u[c + row])) / 4;
        squares += (next[c] - u[c]) * (next[c] - u[c]);
    }
    return squares;
}

/* The three passes of conjugate gradients, on the solution, the residual, the direction and its product. */
static double cg_turn(void *const fields[], long i)
{
    const double *restrict r = fields[1], beta = sums[2] / earlier_sums[2];
    double *restrict p = fields[2];
#pragma omp simd
    for (long c = i; c < i + n; c++) p[c] = r[c] + beta * p[c];
    return 0;
}

static double cg_apply(void *const fields[], long i)
{
    const double *restrict p = fields[2];
    double *restrict q = fields[3], dot = 0;
#pragma omp simd reduction(+ : dot)
    for (long c = i; c < i + n; c++) {
        q[c] = 4 * p[c] - ((p[c - 1] + p[c + 1]) + (p[c - row] + p[c + row]));
        dot += p[c] * q[c];
    }
    return dot;
}

static double cg_advance(void *const fields[], long i)
{
    const double *restrict p = fields[2], *restrict q = fields[3], alpha = sums[2] / sums[1];
    double *restrict x = fields[0], *restrict r = fields[1], squares = 0;
#pragma omp simd reduction(+ : squares)
    for (long c = i; c < i + n; c++) {
        x[c] += alpha * p[c];
        r[c] -= alpha * q[c];
        squares += r[c] * r[c];
    }
    return squares;
}

/* Fields start at different places in a page, so that they do not share cache sets. */
static void *create_field(long cells, char type, int number)
{
    const size_t bytes = (cells * (type == 'd' ? 8 : type == 'f' ? 4 : 1) / HUGE_PAGE + 2) * HUGE_PAGE;
    char *memory = aligned_alloc(HUGE_PAGE, bytes);
    if (!memory) exit(1);
    madvise(memory, bytes, MADV_HUGEPAGE);
    void *field = memory + number * 1088;
#pragma omp parallel for
    for (long c = 0; c < cells; c++) {
        const long ripple = c * (3 + 2 * number) % 64;
        const double value = 0.0625 + (double)ripple / 1024;
        if (type == 'd') ((double *)field)[c] = value;
        if (type == 'f') ((float *)field)[c] = (float)value;
        if (type == 'b') ((uint8_t *)field)[c] = ripple < 8;
    }
    return field;
}

typedef struct {
    const char *name;
    update *passes[MOST_PASSES];
    int dimensions;
    int pairs;         /* of arrays that swap after a step; they come first */
    const char *types; /* of the arrays: double, float or byte */
} problem;

static double sweep(update *kernel, void *fields[], int cube, long block)
{
    const long origin = GHOSTS * (1 + row + cube * plane), planes = cube ? n : 1;
    double sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum)
    for (long first = 0; first < n; first += block)
        for (long z = 0; z < planes; z++)
            for (long y = first; y < first + block && y < n; y++) sum += kernel(fields, origin + z * plane + y * row);
    return sum;
}

static double rate(const problem *chosen, void *fields[], long steps, long block)
{
    const int cube = chosen->dimensions == 3;
    const double start = omp_get_wtime();
    for (long step = 0; step < steps; step++) {
        for (int pass = 0; pass < MOST_PASSES && chosen->passes[pass]; pass++) {
            earlier_sums[pass] = sums[pass];
            sums[pass] = sweep(chosen->passes[pass], fields, cube, block);
            if (isnan(sums[pass])) exit(1);
        }
        for (void **pair = fields; pair < fields + 2 * chosen->pairs; pair += 2) {
            void *previous = pair[0];
            pair[0] = pair[1];
            pair[1] = previous;
        }
    }
    return 1e-9 * (double)(n * n * (cube ? n : 1) * steps) / (omp_get_wtime() - start);
}

static const problem problems[] = {
    {"heat2d", {heat2d}, 2, 1, "dd"},
    {"heat3d", {heat3d}, 3, 1, "dd"},
    {"varying", {varying}, 2, 1, "dddd"},
    {"varying3d", {varying3d}, 3, 1, "ddddd"},
    {"nonlinear", {nonlinear}, 2, 1, "dd"},
    {"gray-scott", {gray_scott}, 2, 2, "dddd"},
    {"acoustic", {acoustic}, 3, 1, "fff"},
    {"lattice", {lattice}, 2, Q, "ddddddddddddddddddb"},
    {"life", {life}, 2, 1, "bb"},
    {"jacobi", {jacobi}, 2, 1, "dd"},
    {"cg", {cg_turn, cg_apply, cg_advance}, 2, 0, "dddd"},
};

int main(int argc, char **argv)
{
    const problem *chosen = problems, *end = problems + sizeof problems / sizeof *problems;
    while (argc == 4 && chosen < end && strcmp(argv[1], chosen->name) != 0) chosen++;
    if (argc != 4 || chosen == end) return 2;
    n = atol(argv[2]), row = n + 2 * GHOSTS, plane = row * row;
    void *fields[MOST_FIELDS] = {0};
    for (int i = 0; chosen->types[i]; i++)
        fields[i] = create_field(plane * (chosen->dimensions == 3 ? row : 1), chosen->types[i], i);

    double best = 0;
    for (long block = 16; block <= 64; block *= 2) best = fmax(best, rate(chosen, fields, atol(argv[3]), block));
    printf("%.4f\n", best);
    return 0;
}
