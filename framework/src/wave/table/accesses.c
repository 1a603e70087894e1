#include "wave/table/accesses.h"

#include <inttypes.h>
#include <stdio.h>

hwi_wave_accesses hwi_wave_inspect(const hw_wave_desc *desc)
{
    const char *const *may = desc->kernel->may;
    hwi_wave_accesses accesses = {.guard = {.uses_old = desc->kernel->form == HW_WAVE_TABLE && may[HWK_MAY_USE_OLD]}};
    bool proved = !may[HWK_MAY_BE_INVALID];
    for (int axis = 0; axis < 2; axis++)
        for (int array = 0; array < HW_WAVE_MAX_DATA; array++) {
            const bool given = axis == 0 ? desc->column_data[array] != NULL
                                         : desc->row_data[array] && desc->kernel->form != HW_WAVE_LINE;
            accesses.guard.given[axis] |= (unsigned)given << array;
            proved &= given || !may[HWK_MAY_READ_DATA + axis * HW_WAVE_MAX_DATA + array];
        }
    accesses.checking = accesses.guard.uses_old ? HWI_CHECK_POINTS : hwi_checking_for(may, proved);
    return accesses;
}

/* Why a kernel of this form may not read the neighbour at (dx, dy). */
static const char *why_unavailable(hw_wave_form form, hw_index dx, hw_index dy)
{
    const bool later = dy > 0 || (dy == 0 && dx >= 0);
    if (form == HW_WAVE_TABLE && later)
        return "the serial loop has not computed that cell yet, so no wavefront can supply it. To read the previous "
               "sweep's value, use HW_WAVE_LINE or HW_WAVE_IN_PLACE";
    if (form == HW_WAVE_LINE && dy != 0) return "a line has no other rows. Use HW_WAVE_IN_PLACE";
    if (dx < -1 || dx > 1 || dy < -1 || dy > 1)
        return "tiles pass on an edge one cell thick. Use a sweep over fields (halowave/sweep.h), which takes any "
               "constant offsets";
    if (dx == 1 && dy == -1)
        return "with a new north-east value, tiles side by side would each wait for the other. Use a sweep over fields "
               "(halowave/sweep.h), which skews them";
    return "sweeps in place overlap, so a diagonal neighbour may belong to another sweep by then. Use a sweep over "
           "fields (halowave/sweep.h)";
}

static hw_status describe_missing_data(hw_wave_form form, hw_index axis, hw_index array)
{
    const char *name = axis ? "row_data" : "column_data";
    if (axis && form == HW_WAVE_LINE)
        return hw_error_set(HW_ERR_ARGUMENT, "reads row_data, but a line has no rows. Use HW_SWEEP");
    if (array < 0 || array >= HW_WAVE_MAX_DATA)
        return hw_error_set(HW_ERR_ARGUMENT, "reads %s outside arrays 0 to %d", name, HW_WAVE_MAX_DATA - 1);
    return hw_error_set(HW_ERR_ARGUMENT, "reads %s[%d], which is NULL", name, (int)array);
}

static hw_status describe(const hw_wave_kernel *kernel, const hwk_violation *violation)
{
    const hw_index *what = violation->what;
    switch (violation->kind) {
    case HWK_INVALID_NEIGHBOUR:
        return hw_error_set(HW_ERR_ARGUMENT, "reads the cell at dx = %" PRId64 ", dy = %" PRId64 ": %s", what[0],
                            what[1], why_unavailable((hw_wave_form)kernel->form, what[0], what[1]));
    case HWK_INVALID_PLANE:
        return hw_error_set(HW_ERR_ARGUMENT, "uses a plane beyond the %d that HW_WAVE declares", (int)kernel->planes);
    case HWK_MISSING_DATA: return describe_missing_data((hw_wave_form)kernel->form, what[0], what[1]);
    default:
        return hw_error_set(HW_ERR_ARGUMENT,
                            "does not write plane %d, or reads it first, and a table has no old values. Assign to "
                            "HW_NEW(c, %d) first, on every path, or use HW_WAVE_IN_PLACE",
                            (int)what[0], (int)what[0]);
    }
}

hw_status hwi_wave_check_defined(const hwi_wave_accesses *accesses)
{
    if (!*accesses->error) return HW_OK;
    return hw_error_set(HW_ERR_STATE, "the cells are undefined after a refused run: %s", accesses->error);
}

static hw_status check_each_sweep(const hw_wave_desc *desc, hwk_wave_guard guard, hw_index first, hw_index sweeps)
{
    for (hw_index done = 0; done < sweeps && !guard.violated; done++)
        desc->kernel->check_sweep(desc->params, first + done, &guard);
    if (!guard.violated) return HW_OK;
    const hw_status status = describe(desc->kernel, &guard.violation);
    return hw_error_set(status, "in sweep %" PRId64 ", the kernel %s.", guard.index[2], hw_error_message());
}

hw_status hwi_wave_check_sweeps(MPI_Comm comm, const hw_wave_desc *desc, const hwi_wave_accesses *accesses,
                                hw_index first, hw_index sweeps)
{
    HW_TRY(hwi_wave_check_defined(accesses));
    if (accesses->checking != HWI_CHECK_STEPS) return HW_OK;
    return hw_error_agree(comm, check_each_sweep(desc, accesses->guard, first, sweeps));
}

static hw_status describe_run(const hw_wave_kernel *kernel, const hwk_wave_guard *guard)
{
    if (!guard->violated) return HW_OK;
    const hw_status status = describe(kernel, &guard->violation);
    return hw_error_set(status, "in sweep %" PRId64 " at row %" PRId64 ", column %" PRId64 ", the kernel %s.",
                        guard->index[2], guard->index[1], guard->index[0], hw_error_message());
}

hw_status hwi_wave_check_run(MPI_Comm comm, const hw_wave_desc *desc, hwi_wave_accesses *accesses)
{
    if (accesses->checking != HWI_CHECK_POINTS) return HW_OK;
    const hw_status status = hw_error_agree(comm, describe_run(desc->kernel, &accesses->guard));
    if (status != HW_OK) snprintf(accesses->error, sizeof accesses->error, "%s", hw_error_message());
    return status;
}
