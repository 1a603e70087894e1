/* Which bytes of an aggregator's window have been given data: a bit for each. Adding up the pieces' sizes would not
 * tell, because they may overlap. */
#ifndef HWM_IO_COVERAGE_H
#define HWM_IO_COVERAGE_H

#include "io/descriptor.h"
#include "object/span.h"

/** Start it zeroed. */
typedef struct hwm_coverage {
    hwm_file_range window;
    uint64_t *words;
    int64_t capacity;
} hwm_coverage;

void hwm_coverage_reset(hwm_coverage *coverage, hwm_file_range window);
void hwm_coverage_free(hwm_coverage *coverage);

/** The addresses of `piece` are file offsets within the window. */
void hwm_coverage_add(hwm_coverage *coverage, hwm_span piece);

/** Replace `run` by the next longest run of covered bytes from `run->high` on. False if there is none. */
bool hwm_coverage_next(const hwm_coverage *coverage, hwm_file_range *run);

#endif
