/* halowave plot: a comparison's charts, or else the table or the last row. */
#include "program/inspect/view.h"
#include "wavefront/compare/tables.h"
#include "wavefront/problem.h"
#include "wavefront/wavefront.h"

static hw_status draw(const run_file *file, const hw_reader *stored, const char *path)
{
    if (!findings_are_in(stored, wavefront_tables)) return view_plot(stored, &(view_request){0}, path);
    findings found = {0};
    hw_status status = wavefront_tables_load(stored, &found);
    if (status == HW_OK) status = findings_draw(&found, wavefront_name(file), path);
    findings_release(&found);
    return status;
}

hw_status wavefront_plot(const run_file *file, const char *output, const char *path)
{
    hw_reader *stored = NULL;
    hw_status status = inspect_open(output, &stored);
    if (status == HW_OK) status = draw(file, stored, path);
    hw_reader_close(stored);
    return status;
}
