/* The sweeps of plain_sweeps.c through halowave, which prints the same. The eikonal is a recurrence from text.
 * Usage: user_sweeps eikonal|transport N */
#include "../../../framework/examples/example.h"
#include "sweep_problems.h"

#include <stdlib.h>
#include <string.h>

static hw_index n;

static double slowness_at(void *context, const hw_index at[3])
{
    (void)context;
    return slowness(at[0], at[1], n);
}

static hw_status fill_map(void *context, int map, hw_field *field)
{
    (void)map;
    hw_field_fill(field, slowness_at, context);
    return HW_OK;
}

static hw_wave *eikonal(hw_recurrence **recurrence)
{
    const hw_parameter parameters[] = {
        {"a", "min(cell[i-1,j], cell[i+1,j])"}, {"b", "min(cell[i,j-1], cell[i,j+1])"}, {"gap", "abs(a - b)"}};
    const hw_recurrence_desc text = {.size = sizeof text,
                                     .text =
                                         "min(cell[i,j], gap >= f ? min(a, b) + f : (a + b + sqrt(2*f^2 - gap^2))/2)",
                                     .start = "i == floor(rows/2) and j == floor(columns/2) ? 0 : 1e9",
                                     .rows = n,
                                     .columns = n,
                                     .all_directions = 1,
                                     .maps = (const char *[]){"f", NULL},
                                     .parameters = parameters,
                                     .parameter_count = 3};
    check(hw_recurrence_create(&text, recurrence));
    const hw_recurrence_wave_desc desc = {
        .size = sizeof desc, .recurrence = *recurrence, .sweeps = 16, .settles = 1, .read_map = fill_map};
    hw_wave *wave;
    hw_wave_progress progress = {0};
    check(hw_recurrence_wave_create(MPI_COMM_WORLD, &desc, NULL, &wave));
    check(hw_wave_settle(wave, 1000, &progress));
    return wave;
}

enum { INTENSITY, FLUX, SOURCE, OPACITY, FIELDS };

typedef struct {
    double s[3];
} ordinate;

HW_INLINE void stream(hw_site_f64 c, const ordinate *ray)
{
    const double inflow = ray->s[0] * HW_NEAR(c, 0) + ray->s[1] * HW_NEAR(c, 1) + ray->s[2] * HW_NEAR(c, 2);
    HW_SET(c, INTENSITY) = (HW_OWN(c, SOURCE) + inflow) / (HW_OWN(c, OPACITY) + ray->s[0] + ray->s[1] + ray->s[2]);
    HW_SET(c, FLUX) += 0.125 * HW_SET(c, INTENSITY);
}
HW_FIELD_WAVE(stream_kernel, stream, f64, FIELDS, 2, 3, ordinate);

static void fill_medium(hw_field **fields)
{
    hw_view source, sigma;
    check(hw_field_map(fields[SOURCE], HW_WRITE, &source));
    check(hw_field_map(fields[OPACITY], HW_WRITE, &sigma));
    const hw_box box = source.owned;
#pragma omp parallel for
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++)
        for (hw_index y = box.lo[1]; y < box.hi[1]; y++)
            for (hw_index x = box.lo[0]; x < box.hi[0]; x++)
                HW_AT(source, double, x, y, z) = emission(x, y, z), HW_AT(sigma, double, x, y, z) = opacity(x, y, z);
    hw_field_unmap(fields[SOURCE]);
    hw_field_unmap(fields[OPACITY]);
}

static hw_wave *transport(hw_grid **grid, hw_field **fields)
{
    static ordinate ray;
    ray = (ordinate){{0.5 * (double)n, 0.6 * (double)n, 0.7 * (double)n}};
    const hw_grid_desc cube = {.size = sizeof cube, .dimensions = 3, .cells = {n, n, n}};
    hw_options *options;
    check(hw_options_create(&options));
    check(hw_options_set(options, "layout", "0 0 1")); /* the ranks share out x and y, and blocks follow along z */
    check(hw_grid_create(MPI_COMM_WORLD, &cube, options, grid));
    hw_options_destroy(options);
    for (int field = 0; field < FIELDS; field++)
        check(hw_field_create(*grid, "field", HW_F64, field == INTENSITY, &fields[field]));
    fill_medium(fields);
    const hw_neighbour upwind[] = {{INTENSITY, {-1, 0, 0}, 1}, {INTENSITY, {0, -1, 0}, 1}, {INTENSITY, {0, 0, -1}, 1}};
    const hw_sweep_desc desc = {sizeof desc, &stream_kernel, &ray, fields, upwind, 3, .direction_count = 8};
    hw_wave *wave;
    check(hw_sweep_create(&desc, &wave));
    check(hw_wave_run(wave, 0, 8));
    return wave;
}

static double sum_of(hw_wave *wave, int plane)
{
    hw_view view;
    check(hw_wave_view(wave, plane, &view));
    long double sum = 0;
    for (hw_index z = view.owned.lo[2]; z < view.owned.hi[2]; z++)
        for (hw_index y = view.owned.lo[1]; y < view.owned.hi[1]; y++)
            for (hw_index x = view.owned.lo[0]; x < view.owned.hi[0]; x++)
                sum += HW_AT(view, double, x, y, z) < FAR ? HW_AT(view, double, x, y, z) : 0;
    double total = (double)sum;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

int main(int argc, char **argv)
{
    if (argc != 3) return 2;
    start();
    n = strtol(argv[2], NULL, 10);
    const int is_2d = strcmp(argv[1], "eikonal") == 0;
    hw_recurrence *recurrence = NULL;
    hw_grid *grid = NULL;
    hw_field *fields[FIELDS + 1] = {NULL};
    const double begin = MPI_Wtime();
    hw_wave *wave = is_2d ? eikonal(&recurrence) : transport(&grid, fields);
    MPI_Barrier(MPI_COMM_WORLD);
    const double seconds = MPI_Wtime() - begin, sum = sum_of(wave, is_2d ? 0 : FLUX);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) printf("%.6f %.10g\n", seconds, sum);
    hw_wave_destroy(wave);
    hw_recurrence_destroy(recurrence);
    for (int field = 0; field < FIELDS; field++) hw_field_destroy(fields[field]);
    hw_grid_destroy(grid);
    MPI_Finalize();
    return 0;
}
