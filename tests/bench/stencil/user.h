/* What the programs that time a user's kernel share. Each takes N STEPS [OPTION=VALUE ...], and prints 1e9 cell updates
 * a second, and then a result that no option changes. */
#ifndef USER_H
#define USER_H

#include "../../../framework/examples/example.h"

#include <stdlib.h>
#include <string.h>

/* The steps that come first, untimed, so that every array has its pages, as those of the plain loops do. */
enum { WARM_UP = 2 };

typedef struct {
    hw_index n, steps;
    hw_grid *grid;
    hw_stencil *stencil;
    hw_field *fields[HW_MAX_FIELDS];
    int field_count;
    hw_reduction *reduction; /* these two are optional */
    hw_receivers *receivers;
    double started, seconds;
} job;

/* A square or a cube, with a stencil that has no stages yet. */
static inline job create_job(int argc, char **argv, int dimensions, int periodic)
{
    if (argc < 3) exit(2);
    job made = {.n = atol(argv[1]), .steps = atol(argv[2])};
    hw_options *options;
    start();
    check(hw_options_create(&options));
    for (int i = 3; i < argc; i++) {
        char *equals = strchr(argv[i], '=');
        if (!equals) exit(2);
        *equals = 0;
        check(hw_options_set(options, argv[i], equals + 1));
    }
    hw_grid_desc desc = {.size = sizeof desc, .dimensions = dimensions};
    for (int axis = 0; axis < dimensions; axis++) desc.cells[axis] = made.n, desc.periodic[axis] = periodic;
    check(hw_grid_create(MPI_COMM_WORLD, &desc, options, &made.grid));
    check(hw_stencil_create(made.grid, &made.stencil));
    hw_options_destroy(options);
    return made;
}

static inline hw_field *add_field(job *work, const char *name, hw_type type)
{
    check(hw_field_create(work->grid, name, type, 0, &work->fields[work->field_count]));
    return work->fields[work->field_count++];
}

/* In [0, 1). */
static inline double noise(const hw_index cell[3])
{
    const uint32_t mixed = (uint32_t)(cell[0] + 40009 * cell[1] + 30000001 * cell[2]) * 2654435761U;
    return 0x1p-32 * ((mixed ^ mixed >> 15) * 2246822519U);
}

static inline void start_clock(job *work)
{
    MPI_Barrier(MPI_COMM_WORLD);
    work->started = MPI_Wtime();
}

static inline void stop_clock(job *work)
{
    MPI_Barrier(MPI_COMM_WORLD);
    work->seconds = MPI_Wtime() - work->started;
}

static inline void time_steps(job *work)
{
    check(hw_stencil_run(work->stencil, 0, WARM_UP));
    start_clock(work);
    check(hw_stencil_run(work->stencil, WARM_UP, work->steps));
    stop_clock(work);
}

static inline double total(const hw_field *field)
{
    hw_summary summary;
    check(hw_field_summarise(field, &summary));
    return summary.sum;
}

/* Prints the line, ends MPI, and returns main's status. */
static inline int report(job *work, double result)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const double cells = pow((double)work->n, (double)hw_grid_describe(work->grid)->dimensions);
    if (rank == 0) printf("%.4f %a\n", 1e-9 * cells * (double)work->steps / work->seconds, result);
    hw_stencil_destroy(work->stencil);
    hw_reduction_destroy(work->reduction);
    hw_receivers_destroy(work->receivers);
    for (int i = 0; i < work->field_count; i++) hw_field_destroy(work->fields[i]);
    hw_grid_destroy(work->grid);
    MPI_Finalize();
    return isfinite(result) ? 0 : 1;
}

#endif
