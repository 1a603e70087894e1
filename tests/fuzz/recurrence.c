/* A recurrence's text, and after a line break its start, for each type on a 2D and a 3D table. */
#include "harness.h"

#include <halowave/recurrence.h>

static void check(const hw_recurrence_desc *desc)
{
    hw_recurrence *recurrence;
    if (!accepted(hw_recurrence_create(desc, &recurrence))) return;
    const hw_dependences *found = hw_recurrence_describe(recurrence);
    REQUIRE(hw_box_cells(found->computed) > 0);
    for (const hw_dependence *entry = found->list; entry < found->list + found->count; entry++) {
        hw_index gain = 0;
        for (int axis = 0; axis < 3; axis++) gain += found->wavefront[axis] * entry->vector[axis];
        REQUIRE(gain > 0);
    }
    char *source;
    size_t length;
    FILE *file = allocated(open_memstream(&source, &length));
    REQUIRE(hw_recurrence_write_source(recurrence, HW_ISA_AVX2, "code", file) == HW_OK && fclose(file) == 0);
    free(source);
    hw_recurrence_destroy(recurrence);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = as_text(bytes, size), *start = strchr(text, '\n');
    if (start) *start++ = '\0';
    hw_recurrence_desc desc = {.size = sizeof desc,
                               .text = text,
                               .start = start,
                               .rows = 900,
                               .columns = 70000,
                               .sequences = (hw_sequence[]){{"a", NULL, 70000}, {"b", NULL, 0}},
                               .sequence_count = 2,
                               .maps = (const char *[]){"m", NULL},
                               .parameters = (hw_parameter[]){{"w", "3"}, {"near", "cell[i-1,j]"}},
                               .parameter_count = 2};
    for (int variant = 0; variant < 8; variant++) {
        desc.type = HW_F64 + variant / 2;
        desc.layers = variant % 2 ? 50 : 1;
        desc.all_directions = variant % 3 == 0;
        check(&desc);
    }
    free(text);
    return 0;
}
