/* Radiation in a glowing, absorbing cube, by discrete ordinates: one sweep for each of the eight octants, in place on
 * fields that the ranks share out. Run: mpiexec -n 4 ./transport_sweep */
#include "example.h"

enum { CELLS = 66, OCTANTS = 8 };          /* the outermost cells are not computed: they stay 0, a vacuum */
enum { INTENSITY, FLUX, SOURCE, OPACITY }; /* the fields; the first two are written */

typedef struct {
    double streaming[3]; /* the ray's cosine along each axis, over a cell's width */
    double weight;
} ordinate;

/* The field, the offset, and that it turns with the sweep. */
static const hw_neighbour upwind[] = {
    {INTENSITY, {-1, 0, 0}, 1}, {INTENSITY, {0, -1, 0}, 1}, {INTENSITY, {0, 0, -1}, 1}};

HW_INLINE void transport(hw_site_f64 c, const ordinate *ray)
{
    const double *s = ray->streaming;
    const double inflow = s[0] * HW_NEAR(c, 0) + s[1] * HW_NEAR(c, 1) + s[2] * HW_NEAR(c, 2);
    HW_SET(c, INTENSITY) = (HW_OWN(c, SOURCE) + inflow) / (HW_OWN(c, OPACITY) + s[0] + s[1] + s[2]);
    HW_SET(c, FLUX) += ray->weight * HW_SET(c, INTENSITY);
}
HW_FIELD_WAVE(transport_kernel, transport, f64, 4, 2, 3, ordinate);

static double one(void *context, const hw_index cell[3])
{
    (void)context, (void)cell;
    return 1;
}

static double thick(void *context, const hw_index cell[3])
{
    (void)context, (void)cell;
    return 50;
}

int main(void)
{
    start();
    hw_grid *grid;
    hw_field *fields[5] = {NULL};
    const hw_grid_desc cube = {.size = sizeof cube, .dimensions = 3, .cells = {CELLS, CELLS, CELLS}};
    hw_options *options;
    check(hw_options_create(&options));
    check(hw_options_set(options, "layout", "0 0 1")); /* the ranks share out x and y, and blocks follow along z */
    check(hw_grid_create(MPI_COMM_WORLD, &cube, options, &grid));
    hw_options_destroy(options);
    check(hw_field_create(grid, "intensity", HW_F64, 1, &fields[INTENSITY]));
    check(hw_field_create(grid, "flux", HW_F64, 0, &fields[FLUX]));
    check(hw_field_create(grid, "source", HW_F64, 0, &fields[SOURCE]));
    check(hw_field_create(grid, "opacity", HW_F64, 0, &fields[OPACITY]));
    hw_field_fill(fields[SOURCE], one, NULL);
    hw_field_fill(fields[OPACITY], thick, NULL);

    /* One ray an octant, along its diagonal. For more, change the params between runs, or index them by the sweep. */
    const double streaming = (CELLS - 2) / sqrt(3);
    const ordinate ray = {{streaming, streaming, streaming}, 1.0 / OCTANTS};
    const hw_sweep_desc octants = {.size = sizeof octants,
                                   .kernel = &transport_kernel,
                                   .params = &ray,
                                   .fields = fields,
                                   .neighbours = upwind,
                                   .neighbour_count = 3,
                                   .direction_count = OCTANTS};
    hw_wave *wave;
    check(hw_sweep_create(&octants, &wave));
    check(hw_wave_run(wave, 0, OCTANTS));

    /* Deep inside, all that is emitted is absorbed on the spot. */
    hw_summary flux;
    check(hw_field_summarise(fields[FLUX], &flux));
    hw_wave_destroy(wave);
    for (int field = 0; fields[field]; field++) hw_field_destroy(fields[field]);
    hw_grid_destroy(grid);
    return finish("flux at the centre", flux.max, 1.0 / 50, 1e-10);
}
