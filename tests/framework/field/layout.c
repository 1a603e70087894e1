/* The private calls that stencils build on: shared strides, and a halo width for each axis. */
#include "cells.h"

#include "field/field.h"

static double label(void *context, const hw_index at[3])
{
    (void)context;
    return (double)(1 + (at[0] + 11 * at[1] + 37 * at[2]) % 120);
}

static hw_grid *create_grid(void)
{
    hw_grid *grid;
    const hw_grid_desc desc = {.size = sizeof desc, .dimensions = 3, .cells = {37, 23, 19}, .periodic = {0, 1, 0}};
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &grid));
    return grid;
}

static void shared_layouts_align_every_type_and_keep_the_values(void **state)
{
    (void)state;
    static const hw_type types[] = {HW_F64, HW_U8, HW_F32, HW_I16};
    hw_grid *grid = create_grid();
    hw_field *fields[4];
    for (int i = 0; i < 4; i++) {
        assert_ok(hw_field_create(grid, "f", types[i], i, &fields[i]));
        hw_field_fill(fields[i], label, NULL);
    }
    assert_ok(hwi_fields_share_layout(fields, 4, (hw_index[3]){1, 5, 0}));
    const int64_t epoch = grid->epoch;
    assert_ok(hwi_fields_share_layout(fields + 1, 2, (hw_index[3]){0}));
    bool wrong = grid->epoch != epoch;
    for (int i = 3; i >= 0; i--) {
        hw_view view;
        assert_ok(hw_field_map(fields[i], HW_READ, &view));
        wrong |= memcmp(fields[i]->ghosts, (hw_index[3]){3, 5, 3}, sizeof fields[i]->ghosts) != 0;
        wrong |= memcmp(view.stride, fields[0]->layout.stride, sizeof view.stride) != 0;
        wrong |= fields[i]->layout.origin != fields[0]->layout.origin;
        wrong |= (uintptr_t)view.data % 64 != 0 || (view.stride[1] | view.stride[2]) * hw_type_size(types[i]) % 64 != 0;
        EACH_CELL (at, view.owned) wrong |= read_view(types[i], &view, at) != label(NULL, at);
        hw_field_destroy(fields[i]);
    }
    hw_grid_destroy(grid);
    assert_false(on_any_rank(wrong));
}

static void padding_is_small_and_avoids_one_cache_set(void **state)
{
    (void)state;
    static const hw_index masks[] = {8, 4, 1, 8 | 4, 8 | 1, 4 | 2};
    for (size_t i = 0; i < sizeof masks / sizeof *masks; i++)
        for (hw_index width = 4096; width <= 65536; width *= 2)
            for (hw_index size = 1; size <= 8; size *= 2) {
                if (!(masks[i] & size)) continue;
                const hwi_layout layout =
                    hwi_layout_padded((hw_box){{0}, {width, 9, 1}}, (hw_index[3]){0}, size, masks[i]);
                assert_in_range(layout.stride[1], width, width + width / 32);
                assert_true(layout.stride[1] * size % 2048 != 0);
            }
}

static void short_rows_in_3d_are_padded_only_to_leave_one_cache_set(void **state)
{
    (void)state;
    for (hw_index width = 100; width <= HWI_LONGEST_3D_ROW; width++) {
        const hwi_layout layout = hwi_layout_padded((hw_box){{0}, {width, 9, 9}}, (hw_index[3]){1, 1, 1}, 8, 8);
        const hw_index dense = hwi_round_up(width + 2, 8);
        assert_int_equal(layout.stride[1], dense * 8 % 512 ? dense : dense + 8);
    }
}

/* Under the default walls, on the grid of create_grid. */
static double expected_ghost(const hw_grid_desc *desc, const hw_index at[3])
{
    hw_index source[3];
    for (int axis = 0; axis < 3; axis++) {
        const hw_index wrapped = hwi_wrap(at[axis], desc->cells[axis]);
        source[axis] = desc->periodic[axis] || wrapped == at[axis] ? wrapped : desc->cells[axis] - 1 - wrapped;
    }
    return label(NULL, source);
}

static void each_axis_fills_its_own_width_and_no_more(void **state)
{
    (void)state;
    hw_grid *grid = create_grid();
    const hw_box allocated = widened(grid->owned, (hw_index[3]){2, 2, 2});
    for (int trial = 0; trial < 2 * 27; trial++) {
        const hw_index widths[3] = {trial % 3, trial / 3 % 3, trial / 9 % 3};
        const hw_shape shape = (hw_shape)(trial / 27);
        hw_field *field;
        hwi_exchange *exchange;
        hw_view view;
        assert_ok(hw_field_create(grid, "f", HW_U16, 2, &field));
        hw_field_fill(field, label, NULL);
        assert_ok(hwi_field_plan_exchange(field, (hw_index[3]){widths[0], widths[1], 2}, shape, &exchange));
        assert_ok(hwi_field_plan_exchange(field, widths, shape, &exchange));
        hwi_exchange_begin(exchange, field->now.cells, &field->layout);
        hwi_exchange_end(exchange, field->now.cells, &field->layout);
        hwi_walls_fill(&field->walls, field->now.cells, &field->layout, &grid->owned, widths, shape, 0);
        assert_ok(hw_field_map(field, HW_READ, &view));
        const hw_box reached = widened(grid->owned, widths);
        bool wrong = false;
        EACH_CELL (at, allocated) {
            const bool filled =
                axes_outside(&reached, at) == 0 && (shape == HW_BOX || axes_outside(&grid->owned, at) <= 1);
            wrong |= read_view(HW_U16, &view, at) != (filled ? expected_ghost(&grid->desc, at) : 0);
        }
        hw_field_destroy(field);
        if (on_any_rank(wrong)) fail_msg("trial %d differs", trial);
    }
    hw_grid_destroy(grid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_layouts_align_every_type_and_keep_the_values),
        cmocka_unit_test(padding_is_small_and_avoids_one_cache_set),
        cmocka_unit_test(short_rows_in_3d_are_padded_only_to_leave_one_cache_set),
        cmocka_unit_test(each_axis_fills_its_own_width_and_no_more),
    };
    return run_on_ranks("layout", tests, sizeof tests / sizeof *tests);
}
