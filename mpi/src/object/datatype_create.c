/* From a constructor's arguments to a datatype: its layout, bounds and signature. */
#include "object/array_section.h"

#include <stdlib.h>

/** Sticky overflow keeps the arithmetic readable: results are garbage once it is set, and the type is refused. */
typedef struct type_builder {
    hwm_datatype *type;
    hwm_layout_builder layout;
    int64_t member_capacity;
    int64_t low, high, true_low, true_high;
    bool overflow;
} type_builder;

static int64_t sum(type_builder *work, int64_t a, int64_t b)
{
    work->overflow |= __builtin_add_overflow(a, b, &a);
    return a;
}

static int64_t difference(type_builder *work, int64_t a, int64_t b)
{
    work->overflow |= __builtin_sub_overflow(a, b, &a);
    return a;
}

static int64_t product(type_builder *work, int64_t a, int64_t b)
{
    work->overflow |= __builtin_mul_overflow(a, b, &a);
    return a;
}

/** The lowest and highest displacement at which items of an old type are placed. */
typedef struct placement {
    int64_t low, high;
} placement;

static void stretch(type_builder *work, placement *place, int64_t count, int64_t stride)
{
    int64_t last = product(work, count - 1, stride);
    int64_t *end = last < 0 ? &place->low : &place->high;
    *end = sum(work, *end, last);
}

static void widen(int64_t *low, int64_t *high, bool first, int64_t new_low, int64_t new_high)
{
    if (first || new_low < *low) *low = new_low;
    if (first || new_high > *high) *high = new_high;
}

/* Bounds that were set by resizing override those that follow from data, as the standard's markers do. */
static void add_bounds(type_builder *work, const hwm_datatype *old, placement place)
{
    hwm_datatype *type = work->type;
    if (old->resized || (old->size > 0 && !type->resized)) {
        widen(&work->low, &work->high, old->resized ? !type->resized : type->size == 0,
              sum(work, place.low, old->lower_bound), sum(work, place.high, sum(work, old->lower_bound, old->extent)));
        type->resized = old->resized;
    }
    if (old->size > 0)
        widen(&work->true_low, &work->true_high, type->size == 0, sum(work, place.low, old->true_lower_bound),
              sum(work, place.high, old->true_lower_bound + old->true_extent));
}

static void add_signature(type_builder *work, hwm_datatype *old, int64_t items)
{
    hwm_datatype *type = work->type;
    int64_t bytes = product(work, items, old->size), size = sum(work, type->size, bytes);
    if (bytes == 0 || work->overflow) return;
    type->element = type->size == 0 || type->element == old->element ? old->element : NULL;
    type->size = size;
    type->basic_count += items * old->basic_count;
    type->external_size += items * old->external_size;
    if (old->alignment > type->alignment) type->alignment = old->alignment;
    hwm_member member =
        old->element ? (hwm_member){bytes / old->element->size, old->element} : (hwm_member){items, old};
    if (type->member_count > 0 && type->members[type->member_count - 1].type == member.type) {
        type->members[type->member_count - 1].count += member.count;
        return;
    }
    if (type->member_count == work->member_capacity) {
        work->member_capacity = 2 * work->member_capacity + 1;
        type->members = hwm_reallocate(type->members, work->member_capacity, sizeof member);
    }
    type->members[type->member_count++] = member;
}

/** Append `count` blocks, `stride` bytes apart, of `length` units, `step` bytes apart. */
static void append_blocks(hwm_layout_builder *to, const hwm_layout *unit, int64_t offset, int64_t length, int64_t step,
                          int64_t count, int64_t stride)
{
    if (count == 0) return;
    hwm_layout block = hwm_layout_repeat(unit, length, step), blocks = hwm_layout_repeat(&block, count, stride);
    hwm_layout_release(&block);
    blocks.offset += offset;
    hwm_layout_append(to, blocks);
}

static void add_blocks(type_builder *work, hwm_datatype *old, int64_t offset, int64_t length, int64_t count,
                       int64_t stride)
{
    if (length == 0 || count == 0) return;
    placement place = {offset, offset};
    stretch(work, &place, length, old->extent);
    stretch(work, &place, count, stride);
    add_bounds(work, old, place);
    add_signature(work, old, product(work, length, count));
    if (!work->overflow) append_blocks(&work->layout, &old->layout, offset, length, old->extent, count, stride);
}

static void set_bounds(type_builder *work, int64_t low, int64_t extent)
{
    work->low = low;
    work->high = sum(work, low, extent);
    work->type->resized = true;
}

static int check_lengths(const hwm_numbers *lengths, bool is_array)
{
    for (int64_t i = 0; i < lengths->length; i++) {
        long long length = hwm_number_at(lengths, i);
        if (length >= 0) continue;
        if (is_array) return hwm_fail(MPI_ERR_ARG, "%s[%lld] = %lld is negative", lengths->name, (long long)i, length);
        return hwm_fail(MPI_ERR_ARG, "%s = %lld is negative", lengths->name, length);
    }
    return MPI_SUCCESS;
}

/* These constructors all take a count, block lengths and displacements or a stride, in that order. */
static int build_blocks(type_builder *work, const hwm_type_contents *contents)
{
    int combiner = contents->combiner;
    bool strided = combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_HVECTOR;
    bool one_length = strided || combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    bool in_items =
        combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK;
    const hwm_numbers *lengths = &contents->arguments[1], *distances = &contents->arguments[2];
    int error = check_lengths(lengths, !one_length);
    for (int64_t i = 0; i < distances->length && !error; i++) {
        hwm_datatype *old = contents->types[combiner == MPI_COMBINER_STRUCT ? i : 0];
        int64_t length = hwm_number_at(lengths, one_length ? 0 : i);
        int64_t distance = product(work, hwm_number_at(distances, i), in_items ? old->extent : 1);
        if (strided)
            add_blocks(work, old, 0, length, hwm_number_at(&contents->arguments[0], 0), distance);
        else
            add_blocks(work, old, distance, length, 1, 0);
    }
    return error;
}

static hwm_layout section_layout(const hwm_datatype *old, const hwm_axis_selection *axes, int axis_count)
{
    hwm_layout unit = hwm_layout_repeat(&old->layout, 1, 0);
    int64_t step = old->extent;
    for (const hwm_axis_selection *axis = axes; axis < axes + axis_count; step *= axis++->size) {
        hwm_layout_builder row = {0};
        append_blocks(&row, &unit, axis->first * step, axis->block, step, axis->blocks, axis->period * step);
        if (axis->rest > 0)
            append_blocks(&row, &unit, (axis->first + axis->blocks * axis->period) * step, axis->rest, step, 1, 0);
        hwm_layout_release(&unit);
        unit = hwm_layout_finish(&row);
    }
    return unit;
}

static void add_section(type_builder *work, hwm_datatype *old, const hwm_axis_selection *axes, int axis_count)
{
    placement place = {0, 0};
    int64_t items = 1, step = old->extent;
    for (const hwm_axis_selection *axis = axes; axis < axes + axis_count; axis++) {
        int64_t first = product(work, axis->first, step);
        int64_t covered =
            axis->rest > 0 ? axis->blocks * axis->period + axis->rest : (axis->blocks - 1) * axis->period + axis->block;
        place = (placement){sum(work, place.low, first), sum(work, place.high, first)};
        stretch(work, &place, covered, step);
        items = product(work, items, axis->blocks * axis->block + axis->rest);
        step = product(work, step, axis->size);
    }
    if (items > 0) {
        add_bounds(work, old, place);
        add_signature(work, old, items);
        if (!work->overflow) hwm_layout_append(&work->layout, section_layout(old, axes, axis_count));
    }
    set_bounds(work, 0, step);
}

static int build_section(type_builder *work, const hwm_type_contents *contents)
{
    hwm_axis_selection *axes;
    int axis_count, error = hwm_array_section(contents, &axes, &axis_count);
    if (!error) add_section(work, contents->types[0], axes, axis_count);
    free(axes);
    return error;
}

static int build_type(type_builder *work, const hwm_type_contents *contents)
{
    const hwm_numbers *arguments = contents->arguments;
    switch (contents->combiner) {
    case MPI_COMBINER_DUP:
        add_blocks(work, contents->types[0], 0, 1, 1, 0);
        work->type->committed = contents->types[0]->committed;
        return MPI_SUCCESS;
    case MPI_COMBINER_CONTIGUOUS:
        add_blocks(work, contents->types[0], 0, hwm_number_at(&arguments[0], 0), 1, 0);
        return MPI_SUCCESS;
    case MPI_COMBINER_RESIZED:
        add_blocks(work, contents->types[0], 0, 1, 1, 0);
        set_bounds(work, hwm_number_at(&arguments[0], 0), hwm_number_at(&arguments[1], 0));
        return MPI_SUCCESS;
    case MPI_COMBINER_SUBARRAY:
    case MPI_COMBINER_DARRAY: return build_section(work, contents);
    default: return build_blocks(work, contents);
    }
}

static void finish_bounds(type_builder *work)
{
    hwm_datatype *type = work->type;
    type->lower_bound = work->low;
    type->extent = difference(work, work->high, work->low);
    type->true_lower_bound = work->true_low;
    type->true_extent = difference(work, work->true_high, work->true_low);
    int64_t excess = type->extent % type->alignment;
    if (!type->resized && excess > 0) type->extent = sum(work, type->extent, type->alignment - excess);
}

int hwm_datatype_create(hwm_type_contents *contents, hwm_datatype **type)
{
    type_builder work = {.type = hwm_allocate(1, sizeof(hwm_datatype))};
    work.type->contents = contents;
    work.type->alignment = 1;
    int error = build_type(&work, contents);
    finish_bounds(&work);
    if (!error && work.overflow) error = hwm_fail(MPI_ERR_ARG, "the type's size or extent does not fit in 64 bits");
    if (error) {
        hwm_layout_discard(&work.layout);
        hwm_datatype_destroy(work.type);
        return error;
    }
    *type = work.type;
    (*type)->layout = hwm_layout_finish(&work.layout);
    hwm_datatype_classify(*type);
    hwm_object_publish(&(*type)->object, HWM_KIND_DATATYPE);
    (*type)->object.references = (*type)->user_references = 1;
    return MPI_SUCCESS;
}
