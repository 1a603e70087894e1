/* One walk over a range of a layout's stream serves packing, unpacking, visiting and cutting out a part. */
#include "object/span.h"

#include "object/block_copy.h"

enum {
    BATCH_BYTES = 4096, /* of stream that is worked on in several passes, so it must stay in the first-level cache */
    SMALL_RECORD = 128, /* blocks up to this size are copied run by run across a batch, */
    FEWEST_RECORDS = 4, /* if there are this many */
    LONG_RUN = 512      /* runs from this size on repay one search each in the other layout */
};

typedef enum action { PACK, UNPACK, VISIT, CUT } action;

typedef struct walker {
    action action;
    char *stream; /* the next byte to pack into or unpack from */
    hwm_run_visitor *visit;
    void *context; /* the visitor's; to cut, a layout builder */
} walker;

static bool copies(const walker *walk)
{
    return walk->action <= UNPACK;
}

static void take_run(walker *walk, char *address, int64_t bytes)
{
    if (!copies(walk)) {
        walk->visit(address, bytes, walk->context);
        return;
    }
    hwm_move(walk->action == PACK ? walk->stream : address, walk->action == PACK ? address : walk->stream, bytes);
    walk->stream += bytes;
}

static void copy_field(action direction, char *stream, int64_t stream_stride, char *address, int64_t stride,
                       int64_t count, int64_t block)
{
    if (direction == PACK)
        hwm_copy_strided(stream, stream_stride, address, stride, count, block);
    else
        hwm_copy_strided(address, stride, stream, stream_stride, count, block);
}

static int64_t entry_start(const hwm_layout_list *list, int64_t entry)
{
    return list->starts ? list->starts[entry] : entry * hwm_layout_bytes(list->parts);
}

static const hwm_layout *entry_part(const hwm_layout_list *list, int64_t entry)
{
    return &list->parts[list->starts ? entry : 0];
}

/* Many small blocks with holes, such as an array of structs or a thin box: one tight loop across the blocks for each
 * run of a block replaces a walk through each block. `stream` and `address` are those of the run in the first. */
static void take_across(const walker *walk, const hwm_layout *blocks, int64_t count, const hwm_layout_list *list,
                        char *stream, char *address)
{
    for (int64_t entry = 0; entry < list->length; entry++) {
        hwm_layout part = list->parts
                              ? *entry_part(list, entry)
                              : (hwm_layout){.count = 1, .block = list->starts[entry + 1] - list->starts[entry]};
        for (int64_t i = 0; i < part.count; i++, stream += part.block) {
            char *run = hwm_displace(address, list->offsets[entry] + part.offset + i * part.stride);
            if (part.inner)
                take_across(walk, blocks, count, part.inner, stream, run);
            else
                copy_field(walk->action, stream, blocks->block, run, blocks->stride, count, part.block);
        }
    }
}

static void take_blocks(walker *walk, const hwm_layout *layout, char *address, int64_t count);

static void take_entries(walker *walk, const hwm_layout_list *list, char *base, int64_t first, int64_t count)
{
    const int64_t *offsets = list->offsets + first;
    bool equal_runs = !list->starts && hwm_layout_is_run(list->parts);
    if (copies(walk) && (equal_runs || !list->parts)) {
        if (!equal_runs)
            hwm_copy_runs(walk->action == PACK, walk->stream, base, offsets, list->starts + first, count);
        else if (walk->action == PACK)
            hwm_copy_gather(walk->stream, base, offsets, count, list->parts->block);
        else
            hwm_copy_scatter(walk->stream, base, offsets, count, list->parts->block);
        walk->stream += entry_start(list, first + count) - entry_start(list, first);
        return;
    }
    for (int64_t entry = first; entry < first + count; entry++) {
        char *address = hwm_displace(base, list->offsets[entry]);
        const hwm_layout *part = list->parts ? entry_part(list, entry) : NULL;
        if (part)
            take_blocks(walk, part, hwm_displace(address, part->offset), part->count);
        else
            take_run(walk, address, list->starts[entry + 1] - list->starts[entry]);
    }
}

static void take_blocks(walker *walk, const hwm_layout *layout, char *address, int64_t count)
{
    if (copies(walk) && !layout->inner) {
        copy_field(walk->action, walk->stream, layout->block, address, layout->stride, count, layout->block);
        walk->stream += count * layout->block;
    } else if (copies(walk) && count >= FEWEST_RECORDS && layout->block <= SMALL_RECORD) {
        for (int64_t batch = BATCH_BYTES / SMALL_RECORD; count > 0; count -= batch) {
            batch = hwm_min(batch, count);
            take_across(walk, layout, batch, layout->inner, walk->stream, address);
            walk->stream += batch * layout->block;
            address = hwm_displace(address, batch * layout->stride);
        }
    } else if (walk->action == CUT) {
        if (layout->inner) layout->inner->references++;
        hwm_layout_append(walk->context, (hwm_layout){(intptr_t)address, count, count > 1 ? layout->stride : 0,
                                                      layout->block, layout->inner});
    } else {
        for (int64_t i = 0; i < count; i++, address = hwm_displace(address, layout->stride)) {
            if (layout->inner)
                take_entries(walk, layout->inner, address, 0, layout->inner->length);
            else
                take_run(walk, address, layout->block);
        }
    }
}

/* The functions above take whole blocks and entries. Those below handle the partial ones at the ends of a range. */

static void walk_list(walker *walk, const hwm_layout_list *list, char *base, int64_t position, int64_t bytes);

static void walk_block(walker *walk, const hwm_layout *layout, char *address, int64_t position, int64_t bytes)
{
    if (layout->inner)
        walk_list(walk, layout->inner, address, position, bytes);
    else
        take_run(walk, hwm_displace(address, position), bytes);
}

static void walk_layout(walker *walk, const hwm_layout *layout, char *base, int64_t position, int64_t bytes)
{
    char *address = hwm_displace(base, layout->offset);
    if (bytes == hwm_layout_bytes(layout)) {
        take_blocks(walk, layout, address, layout->count);
        return;
    }
    int64_t block = layout->block, index = position / block, skip = position % block;
    if (skip > 0) {
        int64_t head = hwm_min(block - skip, bytes);
        walk_block(walk, layout, hwm_displace(address, index++ * layout->stride), skip, head);
        bytes -= head;
    }
    int64_t whole = bytes / block, tail = bytes % block;
    if (whole > 0) take_blocks(walk, layout, hwm_displace(address, index * layout->stride), whole);
    if (tail > 0) walk_block(walk, layout, hwm_displace(address, (index + whole) * layout->stride), 0, tail);
}

/** The entry that holds the byte at `position`; at the end of the list, its length. */
static int64_t find_entry(const hwm_layout_list *list, int64_t position)
{
    if (!list->starts) return position / hwm_layout_bytes(list->parts);
    int64_t low = 0, high = list->length + 1;
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        if (list->starts[middle] <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void walk_entry(walker *walk, const hwm_layout_list *list, char *base, int64_t entry, int64_t position,
                       int64_t bytes)
{
    char *address = hwm_displace(base, list->offsets[entry]);
    if (list->parts)
        walk_layout(walk, entry_part(list, entry), address, position, bytes);
    else
        take_run(walk, hwm_displace(address, position), bytes);
}

static void walk_list(walker *walk, const hwm_layout_list *list, char *base, int64_t position, int64_t bytes)
{
    int64_t first = find_entry(list, position), skip = position - entry_start(list, first);
    int64_t last = find_entry(list, position + bytes), tail = position + bytes - entry_start(list, last);
    if (first == last) {
        walk_entry(walk, list, base, first, skip, bytes);
        return;
    }
    if (skip > 0) walk_entry(walk, list, base, first, skip, entry_start(list, first + 1) - position);
    first += skip > 0;
    take_entries(walk, list, base, first, last - first);
    if (tail > 0) walk_entry(walk, list, base, last, 0, tail);
}

/** Fold the span's count into its type's layout. False if that takes one more level of nesting. */
static bool flat_layout(const hwm_span *span, hwm_layout *layout)
{
    *layout = span->type->layout;
    return hwm_layout_fuse(layout, span->count, span->type->extent);
}

static void walk_span(walker walk, const hwm_span *span, int64_t position, int64_t bytes)
{
    hwm_layout layout;
    int64_t origin = 0;
    hwm_layout_list item = {.length = 1, .offsets = &origin, .parts = &span->type->layout};
    if (bytes == 0) return;
    if (!flat_layout(span, &layout)) layout = (hwm_layout){0, span->count, span->type->extent, span->type->size, &item};
    walk_layout(&walk, &layout, span->base, position, bytes);
}

void hwm_pack_scattered(const hwm_span *from, int64_t position, void *out, int64_t bytes)
{
    walk_span((walker){.action = PACK, .stream = out}, from, position, bytes);
}

void hwm_unpack_scattered(const hwm_span *to, int64_t position, const void *in, int64_t bytes)
{
    walk_span((walker){.action = UNPACK, .stream = (char *)in}, to, position, bytes);
}

void hwm_span_visit(hwm_span span, int64_t position, int64_t bytes, hwm_run_visitor *visit, void *context)
{
    walk_span((walker){.action = VISIT, .visit = visit, .context = context}, &span, position, bytes);
}

static void append_run(char *address, int64_t bytes, void *builder)
{
    hwm_layout_append(builder, (hwm_layout){.offset = (intptr_t)address, .count = 1, .block = bytes});
}

hwm_datatype *hwm_span_cut(hwm_span span, int64_t position, int64_t bytes)
{
    hwm_layout_builder parts = {0};
    hwm_layout whole = hwm_layout_repeat(&span.type->layout, span.count, span.type->extent);
    walker walk = {.action = CUT, .visit = append_run, .context = &parts};
    if (bytes > 0) walk_layout(&walk, &whole, span.base, position, bytes);
    hwm_layout_release(&whole);
    hwm_datatype *type = hwm_allocate(1, sizeof *type);
    *type =
        (hwm_datatype){.object.references = 1, .size = bytes, .committed = true, .layout = hwm_layout_finish(&parts)};
    hwm_layout_shape shape = hwm_layout_shape_of(&type->layout);
    type->lower_bound = type->true_lower_bound = shape.low;
    type->extent = type->true_extent = shape.high - shape.low;
    hwm_datatype_classify(type);
    return type;
}

typedef struct reader {
    hwm_span from;
    int64_t position;
} reader;

static void fill_run(char *address, int64_t bytes, void *context)
{
    reader *source = context;
    hwm_pack(source->from, source->position, address, bytes);
    source->position += bytes;
}

static void copy_scattered(hwm_span to, hwm_span from, int64_t bytes)
{
    hwm_layout target, source;
    int64_t done = 0;
    if (flat_layout(&to, &target) && flat_layout(&from, &source) && !target.inner && !source.inner &&
        target.block == source.block) {
        done = bytes - bytes % target.block;
        hwm_copy_strided(hwm_displace(to.base, target.offset), target.stride, hwm_displace(from.base, source.offset),
                         source.stride, bytes / target.block, target.block);
    } else if (!to.type->layout.inner && to.type->layout.block >= LONG_RUN) {
        hwm_span_visit(to, 0, bytes, fill_run, &(reader){from, 0});
        return;
    }
    for (; done < bytes; done += BATCH_BYTES) {
        char batch[BATCH_BYTES];
        int64_t length = hwm_min(BATCH_BYTES, bytes - done);
        hwm_pack_scattered(&from, done, batch, length);
        hwm_unpack_scattered(&to, done, batch, length);
    }
}

void hwm_span_copy(hwm_span to, hwm_span from, int64_t bytes)
{
    if (hwm_span_is_contiguous(to))
        hwm_pack(from, 0, hwm_span_start(to), bytes);
    else if (hwm_span_is_contiguous(from))
        hwm_unpack(to, 0, hwm_span_start(from), bytes);
    else if (bytes > 0)
        copy_scattered(to, from, bytes);
}

hwm_true_bounds hwm_datatype_true_bounds(const hwm_datatype *type, int64_t count)
{
    if (count == 0 || type->size == 0) return (hwm_true_bounds){0, 0};
    int64_t last = (count - 1) * type->extent;
    return (hwm_true_bounds){type->true_lower_bound + hwm_min(last, 0),
                             type->true_lower_bound + type->true_extent + (last > 0 ? last : 0)};
}
