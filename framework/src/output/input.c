/* Reading a dataset into a field. Each rank reads its own block, in tiles of whole chunks, so that a compressed chunk
 * is unpacked once and memory stays at a tile or a chunk. Tiles are boxes of the dataset's indices. */
#include "field/field.h"
#include "output/output.h"
#include "output/source.h"

#include <math.h>
#include <stdlib.h>

enum { TILE_CELLS = 1 << 17, TILE_CHUNKS = 256 /* HDF5 spends kilobytes on each chunk of a selection */ };

/* The grid's axes, from the one that is contiguous in the file to the slowest there. */
static void order_axes(const hwi_source *source, int order[3])
{
    for (int axis = 0; axis < 3; axis++) {
        int place = axis;
        for (; place > 0 && source->axes[order[place - 1]].position < source->axes[axis].position; place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

typedef struct {
    hwi_scope *scope;
    const hwi_source *source;
    int order[3];
    hw_view view;
    hw_type type;
    /* HDF5 does not turn bit fields into numbers, and takes every enumeration to have this machine's byte order.
     * Those are read as they are stored, and then converted as the integers that they are. */
    hid_t read_as, convert_from;
    double *buffer;
} reading;

static void choose_tile(const reading *job, const hw_index cells[3], hw_index tile[3])
{
    const hwi_source *source = job->source;
    hsize_t chunk[H5S_MAX_RANK];
    const bool chunked = H5Pget_layout(source->creation) == H5D_CHUNKED;
    if (chunked) H5Pget_chunk(source->creation, H5S_MAX_RANK, chunk);
    hw_index chunks = TILE_CELLS;
    for (int axis = 0; axis < 3; axis++) {
        const int position = source->axes[axis].position;
        tile[axis] = chunked && position >= 0 ? hwi_min((hw_index)chunk[position], cells[axis]) : 1;
        chunks /= tile[axis];
    }
    chunks = hwi_clamp(chunks, 1, chunked ? TILE_CHUNKS : TILE_CELLS);
    for (int turn = 0; turn < 3; turn++) {
        const int axis = job->order[turn];
        const hw_index along = hwi_min(chunks, (cells[axis] + tile[axis] - 1) / tile[axis]);
        tile[axis] = hwi_min(tile[axis] * along, cells[axis]);
        chunks /= along;
    }
}

static void choose_types(reading *job)
{
    const hid_t stored = job->source->type;
    job->read_as = job->convert_from = H5T_NATIVE_DOUBLE;
    if (H5Tget_class(stored) == H5T_ENUM) {
        job->read_as = stored;
        job->convert_from = hwi_scope_keep(job->scope, H5Tget_super(stored));
    } else if (H5Tget_class(stored) == H5T_BITFIELD) {
        job->read_as = H5T_NATIVE_B64;
        job->convert_from = H5T_NATIVE_UINT64;
    }
}

static void copy_row(const reading *job, hw_index cell, const double *from, hw_index step, hw_index count)
{
    const hw_index stride = job->view.stride[0];
    if (job->type == HW_F32)
        for (hw_index x = 0; x < count; x++) ((float *)job->view.data)[cell + x * stride] = (float)from[x * step];
    else
        for (hw_index x = 0; x < count; x++) ((double *)job->view.data)[cell + x * stride] = from[x * step];
}

/* The buffer holds the cells of `box`, which is in the grid's indices, in the file's order and directions. */
static void copy_to_field(const reading *job, hw_box box)
{
    const double *corner = job->buffer;
    hw_index step[3], cells = 1;
    for (int turn = 0; turn < 3; turn++) {
        const int axis = job->order[turn];
        const hw_index along = box.hi[axis] - box.lo[axis];
        step[axis] = job->source->axes[axis].reversed ? -cells : cells;
        if (step[axis] < 0) corner += (along - 1) * cells;
        cells *= along;
    }
    const hw_index *lo = job->view.owned.lo, *stride = job->view.stride;
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++)
        for (hw_index y = box.lo[1]; y < box.hi[1]; y++)
            copy_row(job, (box.lo[0] - lo[0]) * stride[0] + (y - lo[1]) * stride[1] + (z - lo[2]) * stride[2],
                     corner + (y - box.lo[1]) * step[1] + (z - box.lo[2]) * step[2], step[0], box.hi[0] - box.lo[0]);
}

static void read_box(const reading *job, hw_box box)
{
    const hwi_source *source = job->source;
    const int mark = job->scope->count;
    hsize_t count[H5S_MAX_RANK];
    hwi_source_select(source, box, count);
    const hid_t memory = hwi_scope_keep(job->scope, H5Screate_simple(source->length, count, NULL));
    H5Dread(source->dataset, job->read_as, memory, source->space, H5P_DEFAULT, job->buffer);
    H5Tconvert(job->convert_from, H5T_NATIVE_DOUBLE, hw_box_cells(box), job->buffer, NULL, H5P_DEFAULT);
    hwi_scope_release(job->scope, mark);
    hwi_packing_apply(&source->packing, job->buffer, hw_box_cells(box));
    copy_to_field(job, hwi_source_mirror(source, box));
}

static hw_status read_tiles(reading *job, const hw_index tile[3])
{
    if (hw_box_cells(job->view.owned) == 0) return HW_OK;
    const hw_box block = hwi_source_mirror(job->source, job->view.owned);
    hw_index bytes = hwi_max(sizeof(double), (hw_index)H5Tget_size(job->read_as));
    for (int axis = 0; axis < 3; axis++) bytes *= hwi_min(tile[axis], block.hi[axis] - block.lo[axis]);
    if (!(job->buffer = malloc(bytes))) return hwi_out_of_memory("reading a dataset");
    for (hw_index z = block.lo[2] / tile[2] * tile[2]; z < block.hi[2]; z += tile[2])
        for (hw_index y = block.lo[1] / tile[1] * tile[1]; y < block.hi[1]; y += tile[1])
            for (hw_index x = block.lo[0] / tile[0] * tile[0]; x < block.hi[0] && !job->scope->failed; x += tile[0])
                read_box(job, hwi_box_intersect(block, (hw_box){{x, y, z}, {x + tile[0], y + tile[1], z + tile[2]}}));
    free(job->buffer);
    return HW_OK;
}

static hw_status read_block(hwi_scope *scope, hw_field *field, const hw_map_desc *map, hw_index frame)
{
    if (!map->path || !map->dataset)
        return hw_error_set(HW_ERR_ARGUMENT, "reading a field needs a file and a dataset.");
    hwi_source source;
    HW_TRY(hwi_source_open(scope, map, hw_field_grid(field), frame, &source));
    reading job = {.scope = scope, .source = &source, .type = hw_field_type(field)};
    hw_index tile[3];
    order_axes(&source, job.order);
    choose_types(&job);
    choose_tile(&job, field->grid->original.cells, tile);
    HW_TRY(hwi_field_map_original(field, HW_WRITE, &job.view));
    const hw_status status = read_tiles(&job, tile);
    hw_field_unmap(field);
    return scope->failed ? hwi_source_refuse_read(scope, map, &source) : status;
}

static hw_status read_field(hw_field *field, const hw_map_desc *map, hw_index frame)
{
    HW_TRY(hw_error_agree(field->grid->comm, hwi_scope_check_memory()));
    hwi_scope scope;
    hwi_scope_enter(&scope);
    const hw_status status = read_block(&scope, field, map, frame);
    hwi_scope_leave(&scope);
    return hw_error_agree(hw_grid_comm(hw_field_grid(field)), status);
}

hw_status hwi_field_read_frame(hw_field *field, const char *path, const char *dataset, hw_index frame)
{
    return read_field(field, &(hw_map_desc){.path = path, .dataset = dataset}, frame);
}

hw_status hw_field_read(hw_field *field, const char *path, const char *dataset)
{
    return hwi_field_read_frame(field, path, dataset, -1);
}

hw_status hw_field_read_map(hw_field *field, const hw_map_desc *desc)
{
    hw_map_desc map;
    HW_TRY(hwi_read_descriptor("hw_map_desc", desc, &map, sizeof map));
    for (int axis = 0; axis < 3; axis++)
        if (!isfinite(map.origin[axis]) || !isfinite(map.spacing[axis]) || map.spacing[axis] < 0)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "a map's origin must be finite, and its spacing 0 or more: not %g and %g.",
                                map.origin[axis], map.spacing[axis]);
    return read_field(field, &map, -1);
}
