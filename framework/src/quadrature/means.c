/* A request is checked, and the fixed tiles that it meets are shared among threads. */
#include "quadrature/extent.h"
#include "quadrature/tile.h"

#include <omp.h>
#include <stdatomic.h>

/* Tiles of about 2^15 cells, long along the first axis that has several. */
typedef struct {
    hw_index size[HWI_AXES], first[HWI_AXES], count[HWI_AXES], total;
} tiling;

static tiling tile_lattice(const hw_means_desc *desc)
{
    tiling tiles = {.size = {1, 1, 1, 1}, .total = 1};
    const hw_index *cells = desc->lattice.cells;
    while (tiles.size[0] < cells[0] && tiles.size[0] < HWI_BLOCK_POINTS) tiles.size[0] *= 2;
    for (hw_index all = tiles.size[0]; all < 1 << 15; all *= 2) {
        int least = -1;
        for (int axis = 0; axis < HWI_AXES; axis++)
            if (tiles.size[axis] < cells[axis] && (least < 0 || tiles.size[axis] < tiles.size[least])) least = axis;
        if (least >= 0) tiles.size[least] *= 2;
    }
    for (int axis = 0; axis < HWI_AXES; axis++) {
        tiles.first[axis] = desc->lo[axis] / tiles.size[axis];
        tiles.count[axis] = (desc->hi[axis] - 1) / tiles.size[axis] + 1 - tiles.first[axis];
        tiles.total *= tiles.count[axis];
    }
    return tiles;
}

static hw_means_report compute_tile(hwi_workspace *work, const hwi_request *job, const tiling *tiles, hw_index number)
{
    const hw_means_desc *desc = job->desc;
    hwi_cells block, asked, wanted;
    for (int axis = 0; axis < HWI_AXES; number /= tiles->count[axis++]) {
        block.lo[axis] = (tiles->first[axis] + number % tiles->count[axis]) * tiles->size[axis];
        block.hi[axis] = hwi_min(block.lo[axis] + tiles->size[axis], desc->lattice.cells[axis]);
        asked.lo[axis] = desc->lo[axis];
        asked.hi[axis] = desc->hi[axis];
    }
    hwi_cells_intersect(&block, &asked, &wanted);
    return hwi_tile_means(work, job, &block, &wanted);
}

typedef struct {
    _Atomic hw_index first_stopped; /* the tile; those after it are not begun */
    bool out_of_memory;
    hw_means_report *report;
} outcome;

static void take_tile(hw_quadrature *quadrature, const hwi_request *job, const tiling *tiles, hw_index number,
                      int thread, outcome *result)
{
    if (number > atomic_load_explicit(&result->first_stopped, memory_order_relaxed)) return;
    const int nodes = job->graph->count +
                      (job->weight ? job->weight->count + hwi_graph_count_tables(job->weight) * HWI_TABLE_NODES : 0);
    hwi_workspace *work = hwi_workspace_take(quadrature, thread, &job->desc->lattice, nodes);
    const hw_means_report report = work ? compute_tile(work, job, tiles, number) : (hw_means_report){0};
    const bool out_of_memory = !work || work->out_of_memory;
    if (!out_of_memory && !report.obstacle && !report.unresolved) return;
#pragma omp critical(hwi_means)
    if (number < atomic_load_explicit(&result->first_stopped, memory_order_relaxed)) {
        atomic_store_explicit(&result->first_stopped, number, memory_order_relaxed);
        result->out_of_memory = out_of_memory;
        *result->report = report;
    }
}

bool hwi_is_same_lattice(const hw_lattice *a, const hw_lattice *b)
{
    bool same = true;
    for (int axis = 0; axis < HWI_AXES; axis++)
        same &= a->origin[axis] == b->origin[axis] && a->spacing[axis] == b->spacing[axis] &&
                a->cells[axis] == b->cells[axis];
    return same;
}

static hw_status measure(hw_quadrature *quadrature, hwi_request *job)
{
    const hw_means_desc *desc = job->desc;
    if (desc->flags || desc->mean == HW_MEAN_CENTRE) return HW_OK;
    hwi_workspace *work = hwi_workspace_take(quadrature, 0, &desc->lattice, job->graph->count);
    if (work && desc->mean == HW_MEAN_STATE) {
        hwi_interval range = {INFINITY, -INFINITY};
        hwi_extent_range(work, job->graph, &range);
        job->range = hwi_greater(hwi_width(range), 0);
        job->least_size = hwi_lesser(hwi_extent_distance(work, job->graph, range.lo, 2),
                                     hwi_extent_distance(work, job->graph, range.hi, 2));
    } else if (work) {
        if (!hwi_is_same_lattice(&desc->lattice, &quadrature->measured))
            quadrature->size = hwi_extent_distance(work, job->graph, 0, 64);
        quadrature->measured = work->out_of_memory ? (hw_lattice){0} : desc->lattice;
        job->least_size = quadrature->size;
    }
    return work && !work->out_of_memory ? HW_OK : hwi_out_of_memory("a quadrature");
}

hw_status hwi_check_cells(const hw_lattice *lattice, const hw_index lo[HWI_AXES], const hw_index hi[HWI_AXES])
{
    const hwi_region whole = hwi_lattice_whole(lattice);
    for (int axis = 0; axis < HWI_AXES; axis++) {
        if (lo[axis] < 0 || lo[axis] >= lattice->cells[axis] || hi[axis] > lattice->cells[axis])
            return hw_error_set(HW_ERR_ARGUMENT, "along axis %d the cells lie outside the lattice.", axis);
        if (lattice->spacing[axis] < 0 || isnan(whole.lo[axis]))
            return hw_error_set(HW_ERR_ARGUMENT,
                                "along axis %d a lattice needs an origin, and a finite spacing of 0 or more.", axis);
    }
    return HW_OK;
}

static hw_status check_request(const hw_means_desc *desc)
{
    if (desc->mean < HW_MEAN_ARITHMETIC || desc->mean > HW_MEAN_STATE || desc->axis < 0 || desc->axis >= HWI_AXES)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_means_desc needs an hw_mean, and an axis from 0 to 3.");
    if ((desc->mean == HW_MEAN_HARMONIC || desc->mean == HW_MEAN_SERIES) && !(desc->flags & HW_MEANS_POSITIVE))
        return hw_error_set(HW_ERR_ARGUMENT, "a harmonic mean needs the flag HW_MEANS_POSITIVE.");
    if (!desc->values) return hw_error_set(HW_ERR_ARGUMENT, "hw_means_desc.values is NULL.");
    HW_TRY(hwi_check_cells(&desc->lattice, desc->lo, desc->hi));
    const hwi_graph *weight = desc->weight ? hwi_expression_graph(desc->weight) : NULL;
    if (!weight || !(weight->nodes[weight->count - 1].variables & ~(uint32_t)HWI_ALL_AXES)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "a weight is an expression in its first four variables only.");
}

hw_status hw_quadrature_means(hw_quadrature *quadrature, const hw_means_desc *given, hw_means_report *report)
{
    hw_means_desc desc;
    *report = (hw_means_report){0};
    HW_TRY(hwi_read_descriptor("hw_means_desc", given, &desc, sizeof desc));
    for (int axis = 0; axis < HWI_AXES; axis++)
        if (desc.lo[axis] >= desc.hi[axis]) return HW_OK;
    HW_TRY(check_request(&desc));
    hwi_request job = {&desc, quadrature->graph, desc.weight ? hwi_expression_graph(desc.weight) : NULL,
                       .series = desc.mean == HW_MEAN_SERIES ? (int)desc.axis : -1};
    HW_TRY(measure(quadrature, &job));
    return hwi_request_means(quadrature, &job, report);
}

hw_status hwi_request_means(hw_quadrature *quadrature, const hwi_request *job, hw_means_report *report)
{
    const tiling tiles = tile_lattice(job->desc);
    outcome result = {tiles.total, .report = report};
    if (tiles.total == 1) {
        take_tile(quadrature, job, &tiles, 0, 0, &result);
    } else {
#pragma omp parallel for schedule(dynamic) num_threads(quadrature->threads)
        for (hw_index number = 0; number < tiles.total; number++)
            take_tile(quadrature, job, &tiles, number, omp_get_thread_num(), &result);
    }
    return hwi_conclude_means(result.out_of_memory, report);
}

hw_status hwi_conclude_means(bool out_of_memory, const hw_means_report *report)
{
    if (out_of_memory) return hwi_out_of_memory("a quadrature");
    if (!report->obstacle) return HW_OK;
    return hw_error_set(HW_ERR_FAILED, "the expression cannot be integrated near (%g, %g, %g, %g).", report->place[0],
                        report->place[1], report->place[2], report->place[3]);
}
