#include "program/submit/sweep.h"

#include "program/allocate.h"
#include "program/submit/quote.h"
#include "program/submit/range.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* As in a run file, letter case and spaces around the names make no difference. */
static bool same_key(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " \t");
        b += strspn(b, " \t");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b)) return false;
        if (*a == '=' || !*a) return true;
    }
}

sweep_axis *sweep_find(const sweep *self, const char *assignment)
{
    for (int axis = 0; axis < self->axis_count; axis++)
        if (same_key(self->axes[axis].assignments[0], assignment)) return &self->axes[axis];
    return NULL;
}

/* The sweep takes the assignment, after a failure too. Only the axis's first `earlier` values may be the same. */
static hw_status add_value(sweep *self, char *assignment, int earlier)
{
    sweep_axis *axis = sweep_find(self, assignment);
    if (!axis) axis = &self->axes[self->axis_count++];
    if (axis->count > 0) self->cases += self->cases / axis->count;
    axis->assignments = allocated(reallocarray(axis->assignments, axis->count + 1, sizeof *axis->assignments));
    axis->assignments[axis->count++] = assignment;
    const char *value = strchr(assignment, '=');
    for (int i = 0; i < earlier && i < axis->count - 1; i++)
        if (strcmp(strchr(axis->assignments[i], '='), value) == 0)
            return hw_error_set(HW_ERR_ARGUMENT, "--sweep %s is given twice.", assignment);
    if (self->cases <= SWEEP_CASES) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "the sweep is over the limit of %d cases. Run it in parts.", SWEEP_CASES);
}

static hw_status add_range(sweep *self, const char *text)
{
    sweep_range range;
    hw_status status = range_parse(text, SWEEP_CASES, &range);
    for (int which = 0, earlier = 0; status == HW_OK && which < range.count; which++) {
        char *assignment = range_assignment(&range, which);
        const sweep_axis *axis = which == 0 ? sweep_find(self, assignment) : NULL;
        if (axis) earlier = axis->count;
        status = add_value(self, assignment, earlier);
    }
    free(range.key);
    return status;
}

hw_status sweep_create(int count, char *const *words, sweep *self)
{
    *self = (sweep){.axes = allocate(count + 1, sizeof *self->axes), .cases = 1};
    for (int i = 0; i < count; i++)
        HW_TRY(strchr(words[i], '=') ? add_value(self, allocate_text("%s", words[i]), SWEEP_CASES)
                                     : add_range(self, words[i]));
    for (int axis = self->axis_count - 1, stride = 1; axis >= 0; stride *= self->axes[axis--].count)
        self->axes[axis].stride = stride;
    return HW_OK;
}

void sweep_release(sweep *self)
{
    for (int axis = 0; axis < self->axis_count; axis++) {
        for (int i = 0; i < self->axes[axis].count; i++) free(self->axes[axis].assignments[i]);
        free(self->axes[axis].assignments);
    }
    free(self->axes);
}

char *sweep_choice(const sweep *self, int axis, int which)
{
    const sweep_axis *along = &self->axes[axis];
    return along->assignments[which / along->stride % along->count];
}

void sweep_print_choices(const sweep *self, int which, FILE *stream)
{
    for (int axis = 0; axis < self->axis_count; axis++) fprintf(stream, "  %s", sweep_choice(self, axis, which));
    fputc('\n', stream);
}

char *sweep_output(const sweep *self, const char *stem, const char *extension, int which)
{
    if (self->axis_count == 0) return allocate_text("%s%s", stem, extension);
    return allocate_text("%s_%d%s", stem, which, extension);
}

/* Unlike a *, the braces keep the cases' order and take no other file. */
void sweep_print_table_advice(const sweep *self, const char *stem, const char *extension, FILE *stream)
{
    if (self->cases < 2) return;
    fprintf(stream, "For a row of results from each case: halowave table %s", *stem == '-' ? "./" : "");
    quote_shell(stream, stem);
    fprintf(stream, "_{0..%d}", self->cases - 1);
    if (*extension) quote_shell(stream, extension);
    fputc('\n', stream);
}
