/* Kernels written in the plainest way, on a grid that stays in the cache. It also builds against the last release.
 * Usage: user_kernels NUMBER. Prints 1e9 cell updates a second, and the sum of the result. */
#include "../../../framework/examples/example.h"

#include <stdlib.h>

enum { WIDTH = 512, HEIGHT = 128, STEPS = 400, TABLE = 100000 };

#define U(dx, dy) HW_IN(p, 0, dx, dy, 0)

typedef struct {
    double weights[5];
} coefficients;

typedef struct {
    coefficients first;
    double sources[TABLE];
} tabled;

HW_INLINE double ring(hw_point_f64 p, int r)
{
    return U(-r, 0) + U(r, 0) + U(0, -r) + U(0, r);
}

HW_INLINE void heat(hw_point_f64 p, const coefficients *k)
{
    HW_OUT(p, 0) = U(0, 0) + k->weights[0] * (ring(p, 1) - 4 * U(0, 0));
}
HW_STENCIL(heat_kernel, heat, f64, 1, 1, coefficients);

HW_INLINE void life(hw_point_f64 p, const coefficients *k)
{
    (void)k;
    const double neighbours = ring(p, 1) + U(-1, -1) + U(1, -1) + U(-1, 1) + U(1, 1), self = U(0, 0);
    HW_OUT(p, 0) = neighbours == 3 || (self > 0.5 && neighbours == 2) ? 1.0 : 0.0;
}
HW_STENCIL(life_kernel, life, f64, 1, 1, coefficients);

HW_INLINE void distance(hw_point_f64 p, const coefficients *k)
{
    HW_OUT(p, 0) = fmin(U(0, 0), fmin(fmin(U(-1, 0), U(1, 0)), fmin(U(0, -1), U(0, 1))) + k->weights[0]);
}
HW_STENCIL(distance_kernel, distance, f64, 1, 1, coefficients);

HW_INLINE void wide(hw_point_f64 p, const coefficients *k)
{
    double sum = k->weights[0] * U(0, 0);
    for (int r = 1; r <= 4; r++) sum += k->weights[r] * ring(p, r);
    HW_OUT(p, 0) = sum;
}
HW_STENCIL(wide_kernel, wide, f64, 1, 1, coefficients);

HW_INLINE void heated(hw_point_f64 p, const tabled *k)
{
    heat(p, &k->first);
    HW_OUT(p, 0) += k->sources[HW_INDEX(p, 0)];
}
HW_STENCIL(heated_kernel, heated, f64, 1, 1, tabled);

/* A semi-Lagrangian step of Burgers' equation. */
HW_INLINE void carried(hw_point_f64 p, const coefficients *k)
{
    const double way = 8 * k->weights[0] * U(0, 0);
    const int whole = (int)way;
    HW_OUT(p, 0) = U(-whole, 0) + (way - whole) * (U(-whole - 1, 0) - U(-whole, 0));
}
HW_STENCIL(carried_kernel, carried, f64, 1, 1, coefficients);

static double noise(void *context, const hw_index cell[3])
{
    (void)context;
    const uint32_t mixed = (uint32_t)(cell[0] + WIDTH * cell[1]) * 2654435761U;
    return (mixed ^ mixed >> 15) * 2246822519U >> 30 == 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const hw_kernel *kernel;
        hw_index radius;
    } choices[] = {{&heat_kernel, 1}, {&life_kernel, 1},   {&distance_kernel, 1},
                   {&wide_kernel, 4}, {&heated_kernel, 1}, {&carried_kernel, 2}};
    static tabled params;
    params.first = (coefficients){{0.2, 0.08, 0.06, 0.04, 0.02}};
    const size_t number = argc == 2 ? (size_t)atoi(argv[1]) : SIZE_MAX;
    if (number >= sizeof choices / sizeof *choices) return 2;
    hw_grid *grid;
    hw_field *u;
    hw_stencil *stencil;
    hw_summary result;
    start();
    check(hw_grid_create(MPI_COMM_WORLD, &(hw_grid_desc){sizeof(hw_grid_desc), 2, .cells = {WIDTH, HEIGHT}}, NULL,
                         &grid));
    check(hw_field_create(grid, "u", HW_F64, 0, &u));
    check(hw_stencil_create(grid, &stencil));
    const hw_stage stage = {sizeof stage, choices[number].kernel, &params,        {u},
                            {u},          choices[number].radius, .shape = HW_BOX};
    check(hw_stencil_add_stage(stencil, &stage));
    check(hw_stencil_prepare(stencil));
    hw_field_fill(u, noise, NULL);

    const double started = MPI_Wtime();
    check(hw_stencil_run(stencil, 0, STEPS));
    const double seconds = MPI_Wtime() - started;
    check(hw_field_summarise(u, &result));
    printf("%.4f %a\n", 1e-9 * WIDTH * HEIGHT * STEPS / seconds, result.sum);
    hw_stencil_destroy(stencil);
    hw_field_destroy(u);
    hw_grid_destroy(grid);
    MPI_Finalize();
    return 0;
}
