/* Array sections in calls that use their buffers after returning. The standard takes a section's elements, in Fortran's
 * order, as if they were contiguous, and applies the count and the datatype to that. No copy is made, so the request
 * can be started again, or be completed in C. `argument` names the call and the buffer in errors. */
#ifndef HWM_FORTRAN_SECTIONS_H
#define HWM_FORTRAN_SECTIONS_H

#include "base.h"

#include <ISO_Fortran_binding.h>

/** What to pass to MPI. */
typedef struct hwm_section {
    void *base;
    MPI_Count count;
    MPI_Datatype datatype;
    bool is_derived; /* the datatype was made for this section */
} hwm_section;

/** Sets `*error` if the data is longer than a section with gaps, or an item lies across a gap. */
void hwm_section_create(hwm_section *section, int *error, const char *argument, const CFI_cdesc_t *array,
                        MPI_Count count, int datatype);

/** May be called as soon as the operation has started. */
static inline void hwm_section_free(hwm_section *section)
{
    if (section->is_derived) PMPI_Type_free(&section->datatype);
}

/** For a buffer that no single datatype describes. Sets `*error` if it has gaps. */
void *hwm_contiguous_buffer(int *error, const char *argument, const CFI_cdesc_t *array);

#endif
