/* prk sets a cell between its sweeps, and relax as a recurrence would hold its array three times over. So those two are
 * kernels in C. */
#include "wavefront/built_in.h"
#include "wavefront/kernels.h"

HW_INLINE void prk(hw_cell_f64 c, const hw_no_params *none)
{
    (void)none;
    HW_NEW(c, 0) = HW_CELL(c, 0, 0, -1) + HW_CELL(c, 0, -1, 0) - HW_CELL(c, 0, -1, -1);
}
HW_WAVE(prk_kernel, prk, HW_WAVE_TABLE, f64, 1, hw_no_params);

HW_INLINE void relax(hw_cell_f64 c, const hw_no_params *none)
{
    (void)none;
    HW_NEW(c, 0) = (HW_CELL(c, 0, -1, 0) + HW_CELL(c, 0, 0, 0) + HW_CELL(c, 0, 1, 0)) / 3;
}
HW_WAVE(relax_kernel, relax, HW_WAVE_LINE, f64, 1, hw_no_params);

static void start(void *context, hw_index row, hw_index column, void *planes)
{
    *(double *)planes = ((const wavefront_problem *)context)->kernel == PRK ? (double)(row + column) : column == 0;
}

extern const hw_precompiled paths_code_0, paths_code_1, paths_code_2, gauss_seidel_code_0, gauss_seidel_code_1,
    gauss_seidel_code_2;

/* A table that is all edges keeps its start. */
static hw_status choose_recurrence(wavefront_problem *problem, hw_recurrence_desc desc)
{
    static const hw_precompiled *const code[] = {
        &paths_code_0,        &paths_code_1,        &paths_code_2, &gauss_seidel_code_0,
        &gauss_seidel_code_1, &gauss_seidel_code_2, NULL};
    if (problem->desc.rows < desc.rows || problem->desc.columns < desc.columns) desc.text = "cell[i,j]";
    desc.rows = problem->desc.rows;
    desc.columns = problem->desc.columns;
    problem->type = (hw_type)desc.type;
    problem->precompiled = code;
    return hw_recurrence_create(&desc, &problem->recurrence);
}

hw_status kernels_choose_numeric(wavefront_problem *problem)
{
    if (problem->kernel == PATHS) return choose_recurrence(problem, PATHS_RECURRENCE);
    if (problem->kernel == GAUSS_SEIDEL) return choose_recurrence(problem, GAUSS_SEIDEL_RECURRENCE);
    problem->desc.kernel = problem->kernel == PRK ? &prk_kernel : &relax_kernel;
    problem->desc.start = start;
    problem->type = HW_F64;
    return HW_OK;
}
