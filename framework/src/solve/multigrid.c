/* A solver's life: creation, updates, and the threads and floating-point mode of its calls. */
#include "solve/multigrid.h"

#include "core/subnormals.h"

#include <inttypes.h>
#include <stdlib.h>

static void take_threads(hw_multigrid *self, bool has_callbacks)
{
    const hw_index *cells = hw_grid_describe(self->grid)->cells;
    self->team = has_callbacks || cells[0] * cells[1] * cells[2] >= THREADED_CELLS ? self->threads : 1;
    self->caller.threads = omp_get_max_threads();
    self->caller.dynamic = omp_get_dynamic();
    omp_set_dynamic(false);
    omp_set_num_threads(self->team);
    self->caller.float_modes[0] = hwi_float_mode();
    if (self->team > 1) {
#pragma omp parallel
        {
            const uint64_t mode = self->caller.float_modes[omp_get_thread_num()] = hwi_float_mode();
#pragma omp barrier /* a new thread inherits the mode of the first, which must not have changed yet */
            hwi_float_mode_set(hwi_float_mode_flushing(mode, true));
        }
    }
    /* LLVM's OpenMP undoes the calling thread's change at the end of a region. */
    hwi_float_mode_set(hwi_float_mode_flushing(self->caller.float_modes[0], true));
}

static void restore_threads(const hw_multigrid *self)
{
    if (self->team > 1) {
#pragma omp parallel
        hwi_float_mode_set(self->caller.float_modes[omp_get_thread_num()]);
    }
    hwi_float_mode_set(self->caller.float_modes[0]);
    omp_set_num_threads(self->caller.threads);
    omp_set_dynamic(self->caller.dynamic);
}

void hwi_multigrid_enter(hw_multigrid *self, bool has_callbacks)
{
    hwi_assembly_map(&self->refinement.equations);
    take_threads(self, has_callbacks);
}

void hwi_multigrid_leave(hw_multigrid *self)
{
    restore_threads(self);
    hwi_assembly_unmap(&self->refinement.equations);
}

static hw_status build_levels(hw_multigrid *self)
{
    hwi_refinement_release(&self->refinement);
    HW_TRY(hwi_refinement_create(&self->system, &self->refinement));
    self->is_built = true;
    return HW_OK;
}

static hw_status build(hw_multigrid *self)
{
    HW_TRY(hwi_multigrid_check_alike(self));
    HW_TRY(hwi_vector_create(self->grid, "solution", &self->x));
    HW_TRY(hwi_multigrid_describe(self));
    HW_TRY(build_levels(self));
    return hwi_multigrid_allocate_load(self);
}

hw_status hw_multigrid_create(hw_grid *grid, const hw_multigrid_desc *desc, hw_multigrid **solver)
{
    *solver = NULL;
    if (!grid) return hw_error_set(HW_ERR_ARGUMENT, "hw_multigrid_create needs a grid, not NULL.");
    hw_status status = HW_OK;
    hw_multigrid *self = hwi_allocate(&status, 1, sizeof *self);
    if (self) {
        self->grid = grid;
        self->threads = hw_options_threads(hw_grid_options(grid));
        status = hwi_multigrid_read(self, desc);
        self->caller.float_modes = hwi_allocate(&status, self->threads, sizeof *self->caller.float_modes);
    }
    status = hw_error_agree(hw_grid_comm(grid), status);
    if (status == HW_OK) {
        take_threads(self, false);
        status = build(self);
        restore_threads(self);
    }
    if (status == HW_OK)
        *solver = self;
    else
        hw_multigrid_destroy(self);
    return status;
}

void hw_multigrid_destroy(hw_multigrid *self)
{
    if (!self) return;
    hwi_refinement_release(&self->refinement);
    hwi_vector_destroy(&self->x);
    hwi_vector_destroy(&self->b);
    hwi_vector_destroy(&self->flux_sizes);
    for (int axis = 0; axis < 3; axis++) {
        hwi_vector_destroy(&self->faces[axis]);
        free(self->side_faces[axis]);
    }
    for (int face = 0; face < 6; face++) free(self->sides[face].data);
    free(self->side_fluxes);
    free(self->caller.float_modes);
    free(self);
}

static hw_status check_update(const hw_multigrid *self, int64_t flags)
{
    if (flags & ~(HW_UPDATE_DIAGONALS | HW_UPDATE_FACES | HW_UPDATE_REBUILD))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_multigrid_update's flags = %" PRId64 " has an unknown flag.", flags);
    if (self->desc.conductivity.field && (flags & HW_UPDATE_FACES))
        HW_TRY(hwi_multigrid_check_field(self, self->desc.conductivity.field, "conductivity"));
    return hwi_multigrid_check_coefficients(self, NULL, NULL);
}

static hw_status update(hw_multigrid *self, int64_t flags)
{
    if (!self->is_built) flags |= HW_UPDATE_REBUILD;
    self->is_built = false;
    HW_TRY(hwi_multigrid_measure(self, flags));
    bool is_kept = false;
    if (!(flags & HW_UPDATE_REBUILD))
        HW_TRY(hwi_refinement_update(&self->refinement, &self->system, flags & HW_UPDATE_FACES, &is_kept));
    self->is_built = is_kept;
    return is_kept ? HW_OK : build_levels(self);
}

hw_status hw_multigrid_update(hw_multigrid *self, int64_t flags)
{
    HW_TRY(hw_error_agree(hw_grid_comm(self->grid), check_update(self, flags)));
    if (flags == 0 && self->is_built) return HW_OK;
    take_threads(self, false);
    const hw_status status = update(self, flags);
    restore_threads(self);
    return status;
}
