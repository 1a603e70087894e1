/* A level's views lie visitor by visitor: `before` for each of its fields, then `after`. */
#include "stencil/visitor.h"

#include <inttypes.h>
#include <stdlib.h>

struct hwi_visitor {
    hwi_visitor *next;
    hw_visitor desc;
    int count;
    hw_field *fields[HWI_MOST_FIELDS];
};

static hw_status read_visitor(const hw_stencil *stencil, const hw_visitor *given, hwi_visitor *visitor)
{
    const hw_visitor *desc = &visitor->desc;
    HW_TRY(hwi_read_descriptor("hw_visitor", given, &visitor->desc, sizeof *desc));
    if (!desc->function) return hw_error_set(HW_ERR_ARGUMENT, "a visitor needs a function.");
    if (desc->flags & ~(HW_VISITOR_WRITES | HW_VISITOR_NEEDS_BEFORE))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_visitor.flags = %" PRId64 " has an unknown flag.", desc->flags);
    for (; desc->fields && desc->fields[visitor->count]; visitor->count++) {
        if (visitor->count == HWI_MOST_FIELDS)
            return hw_error_set(HW_ERR_ARGUMENT, "a visitor lists at most %d fields, and then NULL.", HWI_MOST_FIELDS);
        visitor->fields[visitor->count] = desc->fields[visitor->count];
    }
    return hwi_stencil_check_fields(stencil, visitor->fields, visitor->count);
}

hw_status hw_stencil_add_visitor(hw_stencil *stencil, const hw_visitor *given)
{
    hwi_visitor *visitor = calloc(1, sizeof *visitor);
    if (!visitor) return hw_error_agree(stencil->grid->comm, hwi_out_of_memory("a visitor"));
    const hw_status status = hw_error_agree(stencil->grid->comm, read_visitor(stencil, given, visitor));
    if (status != HW_OK) {
        free(visitor);
        return status;
    }
    hwi_stage *stage = stencil->stages[stencil->stage_count - 1];
    for (int i = 0; i < visitor->count; i++)
        stencil->fields[hwi_stencil_add_field(stencil, visitor->fields[i])].visited = true;
    stage->view_count += 2 * visitor->count;
    stage->owned_only |= (visitor->desc.flags & HW_VISITOR_WRITES) != 0;
    hwi_visitor **end = &stage->visitors;
    while (*end) end = &(*end)->next;
    *end = visitor;
    stencil->epoch = -1;
    return HW_OK;
}

void hwi_visitors_destroy(hwi_visitor *list)
{
    for (hwi_visitor *next; list; list = next) {
        next = list->next;
        free(list);
    }
}

bool hwi_visitors_need_before(const hwi_visitor *list, const hw_field *field)
{
    for (; list; list = list->next)
        for (int i = 0; list->desc.flags & HW_VISITOR_NEEDS_BEFORE && i < list->count; i++)
            if (list->fields[i] == field) return true;
    return false;
}

static hw_view present_view(const hw_field *field)
{
    const hwi_layout *layout = &field->layout;
    const hw_box *owned = &field->grid->owned;
    return (hw_view){
        field->now.cells + hwi_layout_offset(layout, owned->lo), {1, layout->stride[1], layout->stride[2]}, *owned};
}

static bool overwrites(const hw_stencil *stencil, const hwi_stage *stage, const hw_field *field)
{
    for (const hwi_stage_output *output = stage->outputs; output < stage->outputs + stage->kernel.outputs; output++)
        if (output->field >= 0 && stencil->fields[output->field].field == field) return !output->swaps;
    return false;
}

void hwi_visitors_view_before(const hw_stencil *stencil, const hwi_level *level)
{
    hw_view *views = level->views;
    for (const hwi_visitor *visitor = level->stage->visitors; visitor; visitor = visitor->next) {
        for (int i = 0; i < visitor->count; i++) {
            views[i] = present_view(visitor->fields[i]);
            if (overwrites(stencil, level->stage, visitor->fields[i])) views[i].data = NULL;
        }
        views += 2 * visitor->count;
    }
}

void hwi_visitors_view_after(const hwi_level *level)
{
    hw_view *views = level->views;
    for (const hwi_visitor *visitor = level->stage->visitors; visitor; visitor = visitor->next) {
        for (int i = 0; i < visitor->count; i++) views[visitor->count + i] = present_view(visitor->fields[i]);
        views += 2 * visitor->count;
    }
}

void hwi_visitors_call(const hwi_worker *worker, const hw_box *box)
{
    const hwi_level *level = worker->level;
    const hw_box cells = hwi_box_intersect(*box, worker->stencil->grid->owned);
    if (hw_box_cells(cells) == 0) return;
    const hw_view *views = level->views;
    for (const hwi_visitor *visitor = level->stage->visitors; visitor; visitor = visitor->next) {
        visitor->desc.function(visitor->desc.context,
                               &(hw_visit){level->step, worker->thread, cells, views, views + visitor->count});
        views += 2 * visitor->count;
    }
}
