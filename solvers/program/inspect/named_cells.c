#include "program/inspect/named_cells.h"

#include "program/allocate.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Rows mostly name their columns in one order, so the search starts where the last one ended. */
int named_cells_find(const named_cells *self, const char *name)
{
    for (int tried = 0; tried < self->count; tried++) {
        const int at = (self->latest + tried) % self->count;
        if ((self->ignores_case ? strcasecmp : strcmp)(self->columns[at].name, name) == 0) return at;
    }
    return -1;
}

static int insert_column(named_cells *self, const char *name)
{
    const bool follows = self->count > 0 && self->columns[self->latest].cells[self->row];
    const int at = follows ? self->latest + 1 : self->count;
    self->columns = allocated(reallocarray(self->columns, self->count + 1, sizeof *self->columns));
    memmove(self->columns + at + 1, self->columns + at, (self->count++ - at) * sizeof *self->columns);
    self->columns[at] = (named_column){allocated(strdup(name)), (char **)allocate(self->rows, sizeof(char *))};
    return at;
}

void named_cells_set(named_cells *self, const char *name, const char *text)
{
    const int found = named_cells_find(self, name);
    self->latest = found >= 0 ? found : insert_column(self, name);
    char **cell = &self->columns[self->latest].cells[self->row];
    free(*cell);
    *cell = allocated(strdup(text));
}

void named_cells_release(named_cells *self)
{
    for (int at = 0; at < self->count; at++) {
        for (int row = 0; row < self->rows; row++) free(self->columns[at].cells[row]);
        free((void *)self->columns[at].cells);
        free(self->columns[at].name);
    }
    free(self->columns);
}
