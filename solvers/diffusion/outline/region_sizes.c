#include "diffusion/outline/region_sizes.h"

#include "diffusion/problem/metric.h"

hw_status region_sizes_measure(const body_cells *body, const quantity *given, expression where, double *volume)
{
    const hw_index *cells = body->problem->shape.cells;
    quantity inside = quantity_derive(given, where);
    inside.flags &= ~QUANTITY_POSITIVE;
    hw_field *scratch;
    hw_summary summary = {0};
    HW_TRY(hw_field_create(body->site.maps->grid, "a region's volumes", HW_F64, 0, &scratch));
    hw_status status = fill_density(&body->site, &inside, scratch, NULL);
    if (status == HW_OK) status = hw_field_summarise(scratch, &summary);
    hw_field_destroy(scratch);
    const bool is_rounding = summary.sum <= 1e-12 * body->volume / (double)(cells[0] * cells[1] * cells[2]);
    *volume = is_rounding ? 0 : summary.sum * metric_unit_volume(&body->problem->shape);
    return status;
}

hw_status region_sizes_spread_powers(heat_problem *problem, const body_cells *body)
{
    double *volumes = formula_pool_allocate(problem->pool, problem->regions.count, sizeof *volumes);
    bool has_power = false;
    for (int number = 0; number < problem->regions.count; number++) {
        const quantity *power = &problem->body.heats[number].power;
        if (!power->formula) continue;
        has_power = true;
        HW_TRY(region_sizes_measure(body, power, regions_uncovered(&problem->regions, problem->pool, number),
                                    &volumes[number]));
        if (volumes[number] == 0)
            return run_file_error(problem->file, power->key,
                                  "has nowhere to go: its region lies outside the grid, or later ones cover it.");
    }
    if (has_power) substance_spread_powers(&problem->body, &problem->regions, problem->pool, volumes);
    return HW_OK;
}
