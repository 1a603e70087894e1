#include "program/submit/sweep.h"

#include "program/allocate.h"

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

static hw_status add_value(sweep *self, char *assignment)
{
    const char *value = strchr(assignment, '=');
    if (!value) return hw_error_set(HW_ERR_ARGUMENT, "--sweep %s is not of the form section.key=value.", assignment);
    sweep_axis *axis = sweep_find(self, assignment);
    if (!axis) axis = &self->axes[self->axis_count++];
    for (int i = 0; i < axis->count; i++)
        if (strcmp(strchr(axis->assignments[i], '='), value) == 0)
            return hw_error_set(HW_ERR_ARGUMENT, "--sweep %s is given twice.", assignment);
    if (axis->count > 0) self->cases += self->cases / axis->count;
    axis->assignments = allocated(reallocarray(axis->assignments, axis->count + 1, sizeof *axis->assignments));
    axis->assignments[axis->count++] = assignment;
    if (self->cases <= SWEEP_CASES) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "the sweep is over the limit of %d cases. Submit it in parts.", SWEEP_CASES);
}

hw_status sweep_create(int count, char *const *assignments, sweep *self)
{
    *self = (sweep){.axes = allocate(count + 1, sizeof *self->axes), .cases = 1};
    for (int i = 0; i < count; i++) HW_TRY(add_value(self, assignments[i]));
    for (int axis = self->axis_count - 1, stride = 1; axis >= 0; stride *= self->axes[axis--].count)
        self->axes[axis].stride = stride;
    return HW_OK;
}

void sweep_release(sweep *self)
{
    for (int axis = 0; axis < self->axis_count; axis++) free(self->axes[axis].assignments);
    free(self->axes);
}

char *sweep_choice(const sweep *self, int axis, int which)
{
    const sweep_axis *along = &self->axes[axis];
    return along->assignments[which / along->stride % along->count];
}
