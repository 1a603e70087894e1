#include "object/layout.h"

#include <stdlib.h>

/* Equal small blocks copy faster than fewer runs of mixed lengths, whose branches mispredict. */
enum { SHORTEST_RUN_WORTH_MERGING = 128 };

hwm_layout_list *hwm_layout_list_create(int64_t length, bool has_starts, int64_t part_count)
{
    int64_t numbers = length + (has_starts ? length + 1 : 0);
    hwm_layout_list *list = hwm_allocate(1, sizeof *list + numbers * sizeof(int64_t) + part_count * sizeof(hwm_layout));
    list->references = 1;
    list->length = length;
    list->offsets = (int64_t *)(list + 1);
    if (has_starts) list->starts = list->offsets + length;
    if (part_count) list->parts = (hwm_layout *)(list->offsets + numbers);
    return list;
}

void hwm_layout_release(hwm_layout *layout)
{
    hwm_layout_list *list = layout->inner;
    layout->inner = NULL;
    if (!list || --list->references > 0) return;
    for (int64_t i = 0; i < hwm_layout_list_part_count(list); i++) hwm_layout_release(&list->parts[i]);
    free(list);
}

bool hwm_layout_fuse(hwm_layout *layout, int64_t count, int64_t stride)
{
    int64_t period;
    if (count == 1) return true;
    if (hwm_layout_is_run(layout) && stride == layout->block) {
        layout->block *= count;
        return true;
    }
    if (layout->count == 1)
        layout->stride = stride;
    else if (__builtin_mul_overflow(layout->count, layout->stride, &period) || period != stride)
        return false;
    layout->count *= count;
    return true;
}

hwm_layout hwm_layout_repeat(const hwm_layout *unit, int64_t count, int64_t stride)
{
    if (count == 0 || unit->count == 0) return (hwm_layout){0};
    hwm_layout copy = *unit;
    if (copy.inner) copy.inner->references++;
    if (hwm_layout_fuse(&copy, count, stride)) return copy;
    hwm_layout_list *list = hwm_layout_list_create(1, false, 1);
    copy.offset = 0;
    list->parts[0] = copy;
    return (hwm_layout){unit->offset, count, stride, hwm_layout_bytes(unit), list};
}

static hwm_layout_shape shifted(hwm_layout_shape shape, int64_t by)
{
    return (hwm_layout_shape){shape.low + by,  shape.high + by, shape.first + by,
                              shape.last + by, shape.runs,      shape.order};
}

static hwm_layout_shape joined(hwm_layout_shape head, hwm_layout_shape tail)
{
    hwm_run_order order = tail.first < head.last ? HWM_RUNS_GO_BACK
                          : tail.low < head.high ? HWM_RUNS_OVERLAP
                                                 : HWM_RUNS_ASCEND;
    return (hwm_layout_shape){.low = hwm_min(head.low, tail.low),
                              .high = hwm_max(head.high, tail.high),
                              .first = head.first,
                              .last = tail.last,
                              .runs = head.runs + tail.runs,
                              .order = (hwm_run_order)hwm_max(order, hwm_max(head.order, tail.order))};
}

static hwm_layout_shape run_shape(int64_t bytes)
{
    return (hwm_layout_shape){.high = bytes, .runs = 1};
}

static hwm_layout_shape list_shape(const hwm_layout_list *list)
{
    hwm_layout_shape all = {0}, part = {0};
    for (int64_t i = 0; i < list->length; i++) {
        if (!list->parts) part = run_shape(list->starts[i + 1] - list->starts[i]);
        if (i < hwm_layout_list_part_count(list)) part = hwm_layout_shape_of(&list->parts[i]);
        all = i ? joined(all, shifted(part, list->offsets[i])) : shifted(part, list->offsets[i]);
    }
    return all;
}

hwm_layout_shape hwm_layout_shape_of(const hwm_layout *layout)
{
    if (layout->count == 0) return (hwm_layout_shape){0};
    hwm_layout_shape block = layout->inner ? list_shape(layout->inner) : run_shape(layout->block), all = block;
    if (layout->count > 1) {
        all = joined(block, shifted(block, (layout->count - 1) * layout->stride));
        all.order = joined(block, shifted(block, layout->stride)).order;
        all.runs = layout->count * block.runs;
    }
    return shifted(all, layout->offset);
}

void hwm_layout_append(hwm_layout_builder *builder, hwm_layout part)
{
    if (part.count == 0) return;
    if (builder->length == builder->capacity) {
        builder->capacity = 2 * builder->capacity + 4;
        builder->parts = hwm_reallocate(builder->parts, builder->capacity, sizeof part);
    }
    builder->parts[builder->length++] = part;
}

static bool touches(const hwm_layout *first, const hwm_layout *second)
{
    return hwm_layout_is_run(first) && hwm_layout_is_run(second) && first->offset + first->block == second->offset;
}

/** Whether the parts differ only in their offsets. */
static bool all_alike(const hwm_layout *parts, int64_t length)
{
    for (int64_t i = 1; i < length; i++) {
        if (parts[i].count != parts->count || parts[i].stride != parts->stride || parts[i].block != parts->block ||
            parts[i].inner != parts->inner)
            return false;
    }
    return true;
}

static bool evenly_spaced(const hwm_layout *parts, int64_t length)
{
    for (int64_t i = 2; i < length; i++)
        if (parts[i].offset - parts[i - 1].offset != parts[1].offset - parts[0].offset) return false;
    return true;
}

static bool merging_pays(const hwm_layout *parts, int64_t length)
{
    if (!all_alike(parts, length)) return true;
    int64_t runs = 1;
    for (int64_t i = 1; i < length; i++) runs += !touches(&parts[i - 1], &parts[i]);
    return length * parts->block / runs >= SHORTEST_RUN_WORTH_MERGING;
}

/** Returns the new length. */
static int64_t merge_runs(hwm_layout *parts, int64_t length)
{
    int64_t last = 0;
    for (int64_t i = 1; i < length; i++) {
        if (touches(&parts[last], &parts[i]))
            parts[last].block += parts[i].block;
        else
            parts[++last] = parts[i];
    }
    return last + 1;
}

static hwm_layout list_of(const hwm_layout *parts, int64_t length, bool alike)
{
    bool all_runs = true;
    for (int64_t i = 0; i < length; i++) all_runs &= hwm_layout_is_run(&parts[i]);
    int64_t part_count = alike ? 1 : all_runs ? 0 : length;
    hwm_layout_list *list = hwm_layout_list_create(length, !alike, part_count);
    int64_t bytes = 0;
    for (int64_t i = 0; i < length; i++) {
        list->offsets[i] = parts[i].offset - parts->offset;
        bytes += hwm_layout_bytes(&parts[i]);
        if (!alike) list->starts[i + 1] = bytes;
    }
    for (int64_t i = 0; i < part_count; i++) {
        list->parts[i] = hwm_layout_repeat(&parts[i], 1, 0);
        list->parts[i].offset = 0;
    }
    return (hwm_layout){parts->offset, 1, 0, bytes, list};
}

hwm_layout hwm_layout_finish(hwm_layout_builder *builder)
{
    hwm_layout *parts = builder->parts, result = {0};
    int64_t length = builder->length;
    if (length == 0) return result;
    if (merging_pays(parts, length)) length = merge_runs(parts, length);
    bool alike = all_alike(parts, length);
    if (alike && evenly_spaced(parts, length))
        result = hwm_layout_repeat(parts, length, length > 1 ? parts[1].offset - parts[0].offset : 0);
    else
        result = list_of(parts, length, alike);
    builder->length = length;
    hwm_layout_discard(builder);
    return result;
}

void hwm_layout_discard(hwm_layout_builder *builder)
{
    for (int64_t i = 0; i < builder->length; i++) hwm_layout_release(&builder->parts[i]);
    free(builder->parts);
    *builder = (hwm_layout_builder){0};
}
