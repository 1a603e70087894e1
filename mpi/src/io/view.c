#include "io/view.h"

static int check_tile(const hwm_view *view, bool writable)
{
    if (view->etype_bytes == 0) return hwm_fail(MPI_ERR_TYPE, "etype holds no data");
    if (view->tile->size % view->etype_bytes)
        return hwm_fail(MPI_ERR_TYPE, "the %lld bytes of filetype are not a whole number of etypes of %lld bytes",
                        (long long)view->tile->size, (long long)view->etype_bytes);
    if (view->shape.low < 0)
        return hwm_fail(MPI_ERR_IO, "filetype has data at the negative displacement %lld", (long long)view->shape.low);
    if (view->shape.order == HWM_RUNS_GO_BACK)
        return hwm_fail(MPI_ERR_IO, "the displacements in filetype decrease: sort them, and reorder the data with "
                                    "the datatype of the buffer instead");
    if (view->shape.order == HWM_RUNS_OVERLAP && writable)
        return hwm_fail(MPI_ERR_IO, "filetype has blocks that overlap, which only MPI_MODE_RDONLY allows");
    return MPI_SUCCESS;
}

int hwm_view_init(hwm_view *view, int64_t displacement, hwm_datatype *etype, hwm_datatype *filetype,
                  const hwm_datarep *datarep, bool writable)
{
    *view = (hwm_view){.displacement = displacement, .etype = etype, .filetype = filetype, .datarep = datarep};
    hwm_datatype_retain(etype);
    hwm_datatype_retain(filetype);
    hwm_datatype *stored;
    int error = hwm_datarep_stored_type(datarep, etype, &stored);
    if (error) return error;
    view->etype_bytes = stored->size;
    hwm_datatype_release(stored);
    error = hwm_datarep_stored_type(datarep, filetype, &view->tile);
    if (error) return error;
    view->shape = hwm_layout_shape_of(&view->tile->layout);
    return check_tile(view, writable);
}

void hwm_view_release(hwm_view *view)
{
    hwm_datatype *types[] = {view->etype, view->filetype, view->tile};
    for (size_t i = 0; i < sizeof types / sizeof(hwm_datatype *); i++)
        if (types[i]) hwm_datatype_release(types[i]);
    *view = (hwm_view){0};
}

static void note_offset(char *address, int64_t bytes, void *offset)
{
    (void)bytes;
    *(int64_t *)offset = (intptr_t)address;
}

int64_t hwm_offset_at(hwm_span tiles, int64_t position)
{
    if (tiles.type->dense) return (intptr_t)hwm_span_start(tiles) + position;
    int64_t offset = 0;
    hwm_span_visit(tiles, position, 1, note_offset, &offset);
    return offset;
}

int64_t hwm_position_at(hwm_span tiles, int64_t first, int64_t end, int64_t offset)
{
    while (first < end) {
        int64_t middle = first + (end - first) / 2;
        if (hwm_offset_at(tiles, middle) < offset)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static hwm_span tiles_of(const hwm_view *view, int64_t count)
{
    return (hwm_span){hwm_displace(NULL, view->displacement), count, view->tile};
}

/* Whether the offsets and positions of all bytes in the tiles up to `last` fit in 63 bits. */
static bool is_in_reach(const hwm_view *view, int64_t last)
{
    int64_t end;
    return !__builtin_mul_overflow(last + 1, view->tile->size, &end) &&
           !__builtin_mul_overflow(last, view->tile->extent, &end) && end >= 0 &&
           !__builtin_add_overflow(end, view->displacement, &end) &&
           !__builtin_add_overflow(end, view->shape.high, &end);
}

static void describe(const hwm_view *view, hwm_file_region *region)
{
    const hwm_datatype *tile = view->tile;
    int64_t first = region->position / tile->size, last = region->tiles.count - 1;
    region->ascends = view->shape.order == HWM_RUNS_ASCEND && (first == last || tile->extent >= tile->true_extent);
    if (region->ascends)
        region->range = (hwm_file_range){hwm_offset_at(region->tiles, region->position),
                                         hwm_offset_at(region->tiles, region->position + region->bytes - 1) + 1};
    else
        region->range = (hwm_file_range){view->displacement + first * tile->extent + view->shape.low,
                                         view->displacement + last * tile->extent + view->shape.high};
    region->runs = hwm_region_is_run(region) ? 1 : 1 + region->bytes / (tile->size / view->shape.runs);
}

int hwm_view_region(const hwm_view *view, int64_t offset, int64_t bytes, hwm_file_region *region)
{
    *region = (hwm_file_region){.tiles = tiles_of(view, 0), .ascends = true};
    if (bytes == 0) return MPI_SUCCESS;
    if (view->tile->size == 0) return hwm_fail(MPI_ERR_TYPE, "the filetype of this rank's view holds no data");
    int64_t position, end;
    if (offset < 0 || __builtin_mul_overflow(offset, view->etype_bytes, &position) ||
        __builtin_add_overflow(position, bytes, &end) || !is_in_reach(view, (end - 1) / view->tile->size))
        return hwm_fail(MPI_ERR_ARG, "%lld bytes at offset %lld of the view lie outside any file", (long long)bytes,
                        (long long)offset);
    *region = (hwm_file_region){
        .tiles = tiles_of(view, (end - 1) / view->tile->size + 1), .position = position, .bytes = bytes};
    describe(view, region);
    return MPI_SUCCESS;
}

int hwm_view_byte_offset(const hwm_view *view, int64_t offset, int64_t *byte_offset)
{
    hwm_file_region region;
    int error = hwm_view_region(view, offset, view->tile->size > 0, &region);
    if (!error) *byte_offset = region.bytes ? hwm_offset_at(region.tiles, region.position) : view->displacement;
    return error;
}

int64_t hwm_view_end(const hwm_view *view, int64_t file_bytes)
{
    const hwm_datatype *tile = view->tile;
    if (tile->size == 0 || file_bytes <= view->displacement) return 0;
    int64_t last = tile->extent > 0 ? (file_bytes - view->displacement - 1) / tile->extent : 0;
    if (!is_in_reach(view, last)) return INT64_MAX;
    int64_t bytes = hwm_position_at(tiles_of(view, last + 1), 0, (last + 1) * tile->size, file_bytes);
    return bytes / view->etype_bytes + (bytes % view->etype_bytes > 0);
}
