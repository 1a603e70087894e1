/* Each axis is planned alone, as runs of cells with one owner; the boxes are the products of those runs. */
#include "halo/plan.h"

#include <stdlib.h>

typedef struct {
    hw_index peer;   /* its position along the axis */
    hw_index lo, hi; /* in the planning rank's coordinates */
    bool owned;      /* they are the receiver's own cells, and not ghosts */
} run;

typedef struct {
    run *items;
    hw_index count;
} runs;

/* Walk the ghosts and cells that block `receiver` needs. Keeps the runs of owner `sender`, or all if that is -1. */
static void list_runs(const hwi_partition *partition, const hwi_halo *halo, int axis, hw_index receiver,
                      hw_index sender, runs *list)
{
    const hw_index *cuts = partition->cuts[axis], cells = partition->cells[axis];
    if (cuts[receiver] == cuts[receiver + 1]) return;
    const bool periodic = partition->periodic[axis];
    const hw_index end = hwi_min(cuts[receiver + 1] + halo->widths[axis], halo->data.hi[axis]);
    for (hw_index at = hwi_max(cuts[receiver] - halo->widths[axis], halo->data.lo[axis]), next; at < end; at = next) {
        const hw_index shift = periodic ? hwi_wrap(at, cells) - at : 0;
        const hw_index owner = hwi_partition_owner(partition, axis, hwi_clamp(at + shift, 0, cells - 1));
        next = !periodic && cuts[owner + 1] == cells ? end : hwi_min(end, cuts[owner + 1] - shift);
        if (sender >= 0 && owner != sender) continue;
        const bool owned = owner == receiver && shift == 0;
        if (list->items)
            list->items[list->count] =
                sender >= 0 ? (run){receiver, at + shift, next + shift, owned} : (run){owner, at, next, owned};
        list->count++;
    }
}

/* The first pass counts and the second fills. */
static bool plan_axis(const hwi_partition *partition, const hwi_halo *halo, int axis, hw_index position, bool sending,
                      runs *list)
{
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 1 && !(list->items = malloc((size_t)(list->count + 1) * sizeof(run)))) return false;
        list->count = 0;
        if (!sending) list_runs(partition, halo, axis, position, -1, list);
        for (hw_index receiver = 0; sending && receiver < partition->parts[axis]; receiver++)
            list_runs(partition, halo, axis, receiver, position, list);
    }
    return true;
}

static void combine_axes(const hwi_partition *partition, hw_shape shape, const runs axes[3], hwi_halo_boxes *boxes)
{
    for (const run *z = axes[2].items; z < axes[2].items + axes[2].count; z++)
        for (const run *y = axes[1].items; y < axes[1].items + axes[1].count; y++)
            for (const run *x = axes[0].items; x < axes[0].items + axes[0].count; x++) {
                const int ghost_axes = !x->owned + !y->owned + !z->owned;
                if (ghost_axes == 0 || (ghost_axes > 1 && shape == HW_STAR)) continue;
                const hw_index peer = x->peer + partition->parts[0] * (y->peer + partition->parts[1] * z->peer);
                boxes->items[boxes->count] =
                    (hwi_halo_box){(int)peer, {{x->lo, y->lo, z->lo}, {x->hi, y->hi, z->hi}}, boxes->count};
                boxes->count++;
            }
}

static int by_peer_then_order(const void *left, const void *right)
{
    const hwi_halo_box *a = left, *b = right;
    if (a->peer != b->peer) return a->peer < b->peer ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

bool hwi_halo_list_boxes(const hwi_partition *partition, int rank, const hwi_halo *halo, bool sending,
                         hwi_halo_boxes *boxes)
{
    hw_index position[3];
    hwi_partition_position(partition, rank, position);
    runs axes[3] = {{0}};
    bool planned = true;
    for (int axis = 0; axis < 3; axis++)
        planned &= plan_axis(partition, halo, axis, position[axis], sending, &axes[axis]);
    const size_t most = (size_t)(axes[0].count * axes[1].count * axes[2].count);
    *boxes = (hwi_halo_boxes){planned ? calloc(most + 1, sizeof(hwi_halo_box)) : NULL, 0};
    if (boxes->items) {
        combine_axes(partition, halo->shape, axes, boxes);
        qsort(boxes->items, (size_t)boxes->count, sizeof(hwi_halo_box), by_peer_then_order);
    }
    for (int axis = 0; axis < 3; axis++) free(axes[axis].items);
    return boxes->items != NULL;
}
