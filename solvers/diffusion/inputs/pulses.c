#include "diffusion/inputs/pulses.h"

hw_status pulses_sample(cell_maps *maps, const quantity *given, int face, uint32_t variables, cell_sampler *into)
{
    const geometry *shape = maps->names->shape;
    HW_TRY(maps_load(maps, given->formula));
    hw_box box = geometry_owned(shape, maps->grid);
    const int across = face == BODY ? 0 : face / 2;
    const hw_index layer = face % 2 ? shape->cells[across] - 1 : 0;
    if (face != BODY && (layer < box.lo[across] || layer >= box.hi[across])) return HW_OK;
    if (face != BODY) box.hi[across] = (box.lo[across] = layer) + 1;
    double values[VARIABLES] = {0};
    for (hw_index cell[3] = {[2] = box.lo[2]}; cell[2] < box.hi[2]; cell[2]++)
        for (cell[1] = box.lo[1]; cell[1] < box.hi[1]; cell[1]++)
            for (cell[0] = box.lo[0]; cell[0] < box.hi[0]; cell[0]++) {
                if (variables & SPACE_SET) maps_variables(maps, cell, values);
                if (face != BODY) values[across] = geometry_wall(shape, face);
                for (uint32_t left = variables & MAP_SET; left; left &= left - 1)
                    values[__builtin_ctz(left)] = *view_at(&maps->loaded[__builtin_ctz(left)].view, cell);
                cell_sampler_add(into, values);
            }
    return HW_OK;
}

typedef struct {
    cell_maps *maps;
    const quantity *given;
    int face;
} sampled_input;

static hw_status sample_input(void *context, uint32_t variables, cell_sampler *into)
{
    const sampled_input *input = context;
    return pulses_sample(input->maps, input->given, input->face, variables, into);
}

static hw_status watch(cell_maps *maps, const quantity *given, int face, pulse_watch **self)
{
    if (!given->uses[TIME]) return HW_OK;
    const pulse_source source = {given->formula, STATE_SET, sample_input, &(sampled_input){maps, given, face}};
    return pulse_watch_add(self, &source, hw_grid_comm(maps->grid));
}

hw_status pulses_create(const heat_problem *problem, cell_maps *maps, pulse_watch **result)
{
    const substance *body = &problem->body;
    *result = NULL;
    HW_TRY(watch(maps, &body->source, BODY, result));
    HW_TRY(watch(maps, &body->capacity, BODY, result));
    for (int axis = 0; axis < problem_conductivity_count(problem); axis++)
        HW_TRY(watch(maps, &body->conductivity[axis], BODY, result));
    problem_wall next;
    for (int position = 0; problem_next_wall(problem, &position, &next);) {
        HW_TRY(watch(maps, &next.edge->film, next.face, result));
        HW_TRY(watch(maps, &next.edge->value, next.face, result));
    }
    return HW_OK;
}
