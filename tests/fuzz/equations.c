/* The sections of a run file of equations, after a small grid. It is read, discretised and planned. */
#include "harness.h"
#include "program/allocate.h"
#include "program/commands/solvers.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *rest = as_text(bytes, size);
    char *text =
        allocate_text("[run]\nsolver = equations\n[grid]\ncells = 20 9\n[time]\nend = 1\n[equations]\n%s", rest);
    run_file *file;
    const solver *chosen;
    if (accepted(solver_load("case.ini", text, 0, NULL, &file, &chosen)) &&
        !run_file_input_at(file, 0, &(const char *){0}))
        accepted(solver_check(file, chosen));
    run_file_destroy(file);
    free(text);
    free(rest);
    return 0;
}
