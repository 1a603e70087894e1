/* Reading a dataset into a field. Each rank reads its own block, in tiles of whole chunks, so that a compressed chunk
 * is unpacked once and memory stays at a tile or a chunk. Tiles are boxes of the dataset's indices. */
#include "core/box.h"
#include "field/convert.h"
#include "field/field.h"
#include "output/map/map.h"
#include "output/output.h"
#include "output/raster/raster.h"

#include <halowave/coordinates.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TILE_CELLS = 1 << 17, TILE_CHUNKS = 256 /* HDF5 spends kilobytes on each chunk of a selection */ };

/* The grid's axes, from the one that is contiguous in the file to the slowest there. */
static void order_axes(const hwi_map *map, int order[3])
{
    for (int axis = 0; axis < 3; axis++) {
        int place = axis;
        for (; place > 0 && map->axes[order[place - 1]].position < map->axes[axis].position; place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

typedef struct {
    hwi_h5_context *h5;
    const hwi_map *map;
    int order[3];
    hw_view view;
    const hw_field *field;
    void *cells;     /* A tile of the field's type. */
    double *numbers; /* The same as doubles, unless it is a restart point. For a field of doubles, the same buffer. */
} reading;

static void choose_tile(const reading *job, const hw_index cells[3], hw_index tile[3])
{
    const hwi_map *map = job->map;
    hsize_t chunk[H5S_MAX_RANK];
    const bool chunked = H5Pget_layout(map->creation) == H5D_CHUNKED;
    if (chunked) H5Pget_chunk(map->creation, H5S_MAX_RANK, chunk);
    hw_index chunks = TILE_CELLS;
    for (int axis = 0; axis < 3; axis++) {
        const int position = map->axes[axis].position;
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

/* Where a box of cells lies in memory. Strides are in bytes. */
typedef struct {
    char *first;
    hw_index stride[3];
} placement;

static void copy_line(char *to, hw_index to_stride, const char *from, hw_index from_stride, hw_index count,
                      hw_index cell_bytes)
{
    if (to_stride == cell_bytes && from_stride == cell_bytes)
        memcpy(to, from, count * cell_bytes);
    else if (cell_bytes == sizeof(double)) /* a constant size is one move */
        for (hw_index i = 0; i < count; i++) memcpy(to + i * to_stride, from + i * from_stride, sizeof(double));
    else
        for (hw_index i = 0; i < count; i++) memcpy(to + i * to_stride, from + i * from_stride, cell_bytes);
}

/* Line by line: along rows if they are long, and else along the longest axis. */
static void copy_box(placement to, placement from, hw_box box, hw_index cell_bytes)
{
    enum { LONG_ROW = 32 };
    const bool long_rows = from.stride[0] == cell_bytes && hwi_box_width(&box, 0) >= LONG_ROW;
    int along = 0;
    for (int axis = 1; axis < 3 && !long_rows; axis++)
        if (hwi_box_width(&box, axis) > hwi_box_width(&box, along)) along = axis;
    const int inner = along == 0 ? 1 : 0, outer = along == 2 ? 1 : 2;
    for (hw_index k = 0; k < hwi_box_width(&box, outer); k++)
        for (hw_index j = 0; j < hwi_box_width(&box, inner); j++)
            copy_line(to.first + j * to.stride[inner] + k * to.stride[outer], to.stride[along],
                      from.first + j * from.stride[inner] + k * from.stride[outer], from.stride[along],
                      hwi_box_width(&box, along), cell_bytes);
}

/* The tile holds the cells of `box`, which is in the grid's indices, in the file's order and directions. */
static void copy_to_field(const reading *job, hw_box box)
{
    const hw_index bytes = hw_type_size(job->field->type), *stride = job->view.stride;
    char *corner = job->cells, *first = job->view.data;
    hw_index step[3], run = bytes;
    for (int turn = 0; turn < 3; turn++) {
        const int axis = job->order[turn];
        step[axis] = job->map->axes[axis].reversed ? -run : run;
        if (step[axis] < 0) corner += (hwi_box_width(&box, axis) - 1) * run;
        run *= hwi_box_width(&box, axis);
        first += (box.lo[axis] - job->view.owned.lo[axis]) * stride[axis] * bytes;
    }
    copy_box((placement){first, {stride[0] * bytes, stride[1] * bytes, stride[2] * bytes}},
             (placement){corner, {step[0], step[1], step[2]}}, box, bytes);
}

/* Whether the field takes the stored integers as they are, which doubles could round. */
static bool takes_wide_integers(const reading *job)
{
    const hwi_map *map = job->map;
    const H5T_class_t class = H5Tget_class(map->type);
    return job->field->type == HW_I64 && (class == H5T_INTEGER || class == H5T_ENUM) && H5Tget_size(map->type) == 8 &&
           map->packing.scale == 1 && map->packing.offset == 0;
}

static hw_status refuse_value(const reading *job, const hsize_t *start, const hsize_t *count, hw_index at)
{
    hsize_t index[H5S_MAX_RANK];
    hsize_t rest = at;
    for (int position = job->map->length - 1; position >= 0; rest /= count[position--])
        index[position] = start[position] + rest % count[position];
    char place[sizeof(hwi_text) + 8];
    snprintf(place, sizeof place, "index (%s)", hwi_format_indices(index, job->map->length).text);
    return hwi_refuse_value(job->field->type, job->numbers[at], place);
}

static hw_status read_numbers(const reading *job, const hsize_t *start, const hsize_t *count, hw_index cells)
{
    const hwi_map *map = job->map;
    hwi_h5_read(job->h5, map->dataset, start, count, H5T_NATIVE_DOUBLE, job->numbers);
    if (job->h5->failed) return HW_OK;
    hwi_packing_apply(&map->packing, job->numbers, cells);
    if (job->field->type == HW_F64) return HW_OK;
    const bool are_int64 = takes_wide_integers(job) && H5Tget_sign(map->type) == H5T_SGN_2 && !map->packing.modulus;
    const hw_index bad = hwi_find_unrepresentable(job->field->type, job->numbers, cells, are_int64);
    if (bad < cells) return refuse_value(job, start, count, bad);
    if (takes_wide_integers(job))
        hwi_h5_read(job->h5, map->dataset, start, count,
                    hwi_native_type(HW_I64, H5Tget_sign(map->type) == H5T_SGN_NONE), job->cells);
    else
        hwi_store_doubles(job->field->type, job->cells, 1, cells, job->numbers);
    return HW_OK;
}

static hw_status read_box(const reading *job, hw_box box)
{
    hsize_t start[H5S_MAX_RANK], count[H5S_MAX_RANK];
    hwi_map_locate(job->map, box, start, count);
    if (job->numbers)
        HW_TRY(read_numbers(job, start, count, hw_box_cells(box)));
    else
        hwi_h5_read(job->h5, job->map->dataset, start, count, hwi_native_type(job->field->type, false), job->cells);
    if (!job->h5->failed) copy_to_field(job, hwi_map_mirror(job->map, box));
    return HW_OK;
}

static hw_status read_boxes(const reading *job, hw_box block, const hw_index tile[3])
{
    for (hw_index z = block.lo[2] / tile[2] * tile[2]; z < block.hi[2]; z += tile[2])
        for (hw_index y = block.lo[1] / tile[1] * tile[1]; y < block.hi[1]; y += tile[1])
            for (hw_index x = block.lo[0] / tile[0] * tile[0]; x < block.hi[0] && !job->h5->failed; x += tile[0])
                HW_TRY(read_box(
                    job, hwi_box_intersect(block, (hw_box){{x, y, z}, {x + tile[0], y + tile[1], z + tile[2]}})));
    return HW_OK;
}

static hw_status read_tiles(reading *job, const hw_index tile[3])
{
    if (hw_box_cells(job->view.owned) == 0) return HW_OK;
    const hw_box block = hwi_map_mirror(job->map, job->view.owned);
    hw_index cells = 1;
    for (int axis = 0; axis < 3; axis++) cells *= hwi_min(tile[axis], hwi_box_width(&block, axis));
    const bool unpacks = job->map->packing.applies;
    const hw_index number_bytes = unpacks && job->field->type != HW_F64 ? 8 * cells : 0;
    char *buffer = malloc(number_bytes + cells * hw_type_size(job->field->type));
    if (!buffer) return hwi_out_of_memory("reading a dataset");
    job->numbers = unpacks ? (void *)buffer : NULL;
    job->cells = buffer + number_bytes;
    const hw_status status = read_boxes(job, block, tile);
    free(buffer);
    return status;
}

static hw_status read_block(hwi_h5_context *h5, hw_field *field, const hw_map_desc *desc, hw_index frame)
{
    if (!desc->path) return hw_error_set(HW_ERR_ARGUMENT, "reading a field needs a file.");
    const hwi_raster_format format = hwi_raster_format_of(desc->path);
    if (format != HWI_NO_RASTER) return hwi_raster_read(field, desc->path, desc->dataset, format);
    hwi_map map;
    HW_TRY(hwi_map_open(h5, desc, hw_field_grid(field), frame, &map));
    reading job = {.h5 = h5, .map = &map, .field = field};
    hw_index tile[3];
    order_axes(&map, job.order);
    choose_tile(&job, field->grid->original.cells, tile);
    HW_TRY(hwi_field_map_original(field, HW_WRITE, &job.view));
    const hw_status status = read_tiles(&job, tile);
    hw_field_unmap(field);
    if (status == HW_ERR_ARGUMENT)
        return hw_error_set(status, "%s:%s %s", desc->path, desc->dataset, hw_error_message());
    if (!h5->failed) return status;
    const hwi_text filter = hwi_h5_missing_filter(h5, map.dataset);
    if (*filter.text) return hw_error_set(HW_ERR_ARGUMENT, "%s:%s %s", desc->path, desc->dataset, filter.text);
    return hw_error_set(HW_ERR_ARGUMENT, "cannot read %s:%s: %s.", desc->path, desc->dataset, h5->reason);
}

static hw_status read_field(hw_field *field, const hw_map_desc *desc, hw_index frame)
{
    HW_TRY(hw_error_agree(field->grid->comm, hwi_h5_check_usable()));
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const hw_status status = read_block(&h5, field, desc, frame);
    hwi_h5_leave(&h5);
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

hw_status hw_field_read_map(hw_field *field, const hw_map_desc *given)
{
    hw_map_desc desc;
    HW_TRY(hwi_read_descriptor("hw_map_desc", given, &desc, sizeof desc));
    for (int axis = 0; axis < 3; axis++)
        if (!isfinite(desc.origin[axis]) || !isfinite(desc.spacing[axis]) || desc.spacing[axis] < 0)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "a map's origin must be finite, and its spacing 0 or more: not %g and %g.",
                                desc.origin[axis], desc.spacing[axis]);
    const hw_grid_desc *grid = &field->grid->original;
    for (int axis = 0; axis < 3; axis++) {
        const double *faces = desc.faces[axis];
        if (faces && axis < grid->dimensions) {
            HW_TRY(hwi_faces_check("hw_map_desc", faces, axis, grid->cells[axis]));
            desc.spacing[axis] = (faces[grid->cells[axis]] - faces[0]) / (double)grid->cells[axis];
        }
        if (desc.origin[axis] == 0) desc.origin[axis] = grid->origin[axis];
        if (desc.spacing[axis] == 0 && (grid->spacing[axis] != 0 || grid->extent[axis] != 0))
            desc.spacing[axis] = hw_cell_width(grid, axis, 0);
    }
    return read_field(field, &desc, -1);
}
