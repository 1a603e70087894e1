#include "stencil/source_boxes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

hw_status hwi_source_boxes_reserve(hw_source_boxes *boxes, hw_index depth)
{
    free(boxes->starts);
    boxes->starts = calloc((size_t)depth + 1, sizeof *boxes->starts);
    return boxes->starts ? HW_OK : hwi_out_of_memory("a source");
}

void hwi_source_boxes_release(hw_source_boxes *boxes)
{
    free(boxes->boxes);
    free(boxes->values);
    free(boxes->starts);
}

/* The storage is kept from round to round, so a run soon stops allocating. */
static hw_status make_room(hw_source_boxes *boxes, hw_index cells)
{
    if (boxes->box_count == boxes->box_capacity) {
        const hw_index capacity = 2 * boxes->box_capacity + HWI_BOX_GROUP;
        hwi_source_box *grown = reallocarray(boxes->boxes, (size_t)capacity, sizeof *grown);
        if (!grown) return hwi_out_of_memory("a source's boxes");
        boxes->boxes = grown;
        boxes->box_capacity = capacity;
    }
    if (boxes->value_count + cells >= boxes->value_capacity) {
        const hw_index capacity = hwi_max(boxes->value_count + cells + 1, boxes->value_capacity * 3 / 2);
        double *grown = reallocarray(boxes->values, (size_t)capacity, sizeof *grown);
        if (!grown) return hwi_out_of_memory("a source's values");
        boxes->values = grown;
        boxes->value_capacity = capacity;
    }
    return HW_OK;
}

static hw_status check_box(const hw_box *box, const hw_box *cells)
{
    for (int axis = 0; axis < 3; axis++)
        if (box->lo[axis] < cells->lo[axis] || box->hi[axis] > cells->hi[axis])
            return hw_error_set(HW_ERR_ARGUMENT,
                                "a source's box spans %" PRId64 " to %" PRId64 " along %c, but its function was asked "
                                "for %" PRId64 " to %" PRId64 ". Cut the box to those cells.",
                                box->lo[axis], box->hi[axis], "xyz"[axis], cells -> lo[axis], cells -> hi[axis]);
    return HW_OK;
}

static void append_box(hw_source_boxes *boxes, hw_box box)
{
    for (int axis = 0; axis < 3; axis++) {
        const hw_index shift = boxes->image.part.lo[axis] - boxes->image.wrapped.lo[axis];
        box.lo[axis] += shift;
        box.hi[axis] += shift;
    }
    const hw_index number = boxes->box_count++;
    boxes->boxes[number] = (hwi_source_box){box, boxes->value_count, box};
    boxes->value_count += hw_box_cells(box);
    hw_box *group = &boxes->boxes[number - (number - boxes->step_start) % HWI_BOX_GROUP].group;
    for (int axis = 0; axis < 3; axis++) {
        group->lo[axis] = hwi_min(group->lo[axis], box.lo[axis]);
        group->hi[axis] = hwi_max(group->hi[axis], box.hi[axis]);
    }
}

hw_status hw_source_add_box(hw_source_boxes *boxes, hw_box box, double **values)
{
    const bool empty = box.lo[0] >= box.hi[0] || box.lo[1] >= box.hi[1] || box.lo[2] >= box.hi[2];
    if (!empty) HW_TRY(check_box(&box, &boxes->image.wrapped));
    const hw_index cells = empty ? 0 : hw_box_cells(box);
    HW_TRY(make_room(boxes, cells));
    *values = memset(boxes->values + boxes->value_count, 0, (size_t)cells * sizeof **values);
    if (!empty) append_box(boxes, box);
    return HW_OK;
}

typedef struct {
    hw_source_boxes *boxes;
    const hw_source *source;
    hw_index step;
    hw_status status;
} evaluation;

static void evaluate_image(void *context, const hwi_image *image)
{
    evaluation *job = context;
    job->boxes->image = *image;
    if (job->status == HW_OK)
        job->status = job->source->boxes(job->source->context, job->step, image->wrapped, job->boxes);
}

hw_status hwi_source_boxes_evaluate(hw_source_boxes *boxes, const hw_source *source, const hw_index cells[3],
                                    hw_box region, hw_index step, hw_index round_step)
{
    if (round_step == 0) boxes->box_count = boxes->value_count = 0;
    boxes->step_start = boxes->box_count;
    evaluation job = {boxes, source, step, HW_OK};
    hwi_box_each_image(region, cells, evaluate_image, &job);
    boxes->starts[round_step + 1] = boxes->box_count;
    return job.status;
}
