/* The arguments of a datatype constructor. A type is built from them and keeps them for MPI_Type_get_contents, so the
 * `int` and large-count form of every constructor share all their code. */
#ifndef HWM_OBJECT_TYPE_CONTENTS_H
#define HWM_OBJECT_TYPE_CONTENTS_H

#include "object/datatype.h"

/** The C type of a numeric argument, and so the array of MPI_Type_get_contents_c that it goes to. */
typedef enum hwm_width { HWM_WIDTH_INT, HWM_WIDTH_ADDRESS, HWM_WIDTH_LARGE, HWM_WIDTHS } hwm_width;

/** A number, or an array of them. */
typedef struct hwm_numbers {
    const char *name;
    hwm_width width;
    int64_t length;
    const void *values;
} hwm_numbers;

enum { HWM_MAX_TYPE_ARGUMENTS = 8 };

typedef struct hwm_type_contents {
    int combiner;
    int argument_count;
    hwm_numbers arguments[HWM_MAX_TYPE_ARGUMENTS]; /* in the order of the call */
    int64_t type_count;
    hwm_datatype **types;
} hwm_type_contents;

static inline int64_t hwm_number_at(const hwm_numbers *numbers, int64_t index)
{
    switch (numbers->width) {
    case HWM_WIDTH_INT: return ((const int *)numbers->values)[index];
    case HWM_WIDTH_ADDRESS: return ((const MPI_Aint *)numbers->values)[index];
    default: return ((const MPI_Count *)numbers->values)[index];
    }
}

/** Contents with copies of the arguments and references to the types, whose handles must be valid. */
hwm_type_contents *hwm_type_contents_create(int combiner, const hwm_numbers *arguments, int argument_count,
                                            const MPI_Datatype *types, int64_t type_count);

/** Accepts NULL. */
void hwm_type_contents_destroy(hwm_type_contents *contents);

/** How many numbers of one width there are. Unless `out` is NULL they are also copied there. */
int64_t hwm_type_contents_numbers(const hwm_type_contents *contents, hwm_width width, void *out);

/** Build the type, which takes ownership of the contents and has one reference and a handle. Returns an MPI error code;
 *  after an error the contents have been freed. */
int hwm_datatype_create(hwm_type_contents *contents, hwm_datatype **type);

#endif
