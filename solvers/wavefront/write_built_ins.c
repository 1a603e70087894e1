/* Run while building: writes the code of a built-in recurrence for one instruction set.
 * Usage: write_built_ins paths|gauss_seidel ISA SYMBOL FILE */
#include "wavefront/built_in.h"

#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments)
{
    FILE *file = count == 5 ? fopen(arguments[4], "w") : NULL;
    if (!file) {
        fputs("write_built_ins needs a kernel, an hw_isa, a symbol and a file that it can write.\n", stderr);
        return EXIT_FAILURE;
    }
    hw_recurrence *recurrence;
    hw_status status = hw_recurrence_create(
        strcmp(arguments[1], "paths") == 0 ? &PATHS_RECURRENCE : &GAUSS_SEIDEL_RECURRENCE, &recurrence);
    if (status == HW_OK)
        status = hw_recurrence_write_source(recurrence, (hw_isa)strtol(arguments[2], NULL, 10), arguments[3], file);
    if (status != HW_OK) fprintf(stderr, "write_built_ins: %s\n", hw_error_message());
    hw_recurrence_destroy(recurrence);
    return fclose(file) == 0 && status == HW_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
