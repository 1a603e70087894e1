/* Datatypes. object/span.h moves the data that they describe. */
#ifndef HWM_OBJECT_DATATYPE_H
#define HWM_OBJECT_DATATYPE_H

#include "object/layout.h"
#include "object/object.h"

#include <mpi.h>

/* Fortran's INTEGER*16, and REAL*16 and COMPLEX*32, which are IEEE's 128-bit numbers whatever long double is. */
typedef __int128_t hwm_int128;
#if __LDBL_MANT_DIG__ == 113
typedef long double hwm_quad;
typedef long double _Complex hwm_quad_complex;
#else
typedef __float128 hwm_quad;
typedef float _Complex hwm_quad_complex __attribute__((mode(TC)));
#endif

/** The machine representation of a predefined type. The integers come first, as signed and unsigned by size. */
typedef enum hwm_scalar {
    HWM_INT8,
    HWM_UINT8,
    HWM_INT16,
    HWM_UINT16,
    HWM_INT32,
    HWM_UINT32,
    HWM_INT64,
    HWM_UINT64,
    HWM_FLOAT,
    HWM_DOUBLE,
    HWM_LONG_DOUBLE,
    HWM_INT128, /* Fortran's 16-byte kinds */
    HWM_QUAD,
    HWM_QUAD_COMPLEX,
    HWM_FLOAT_COMPLEX,
    HWM_DOUBLE_COMPLEX,
    HWM_LONG_DOUBLE_COMPLEX,
    HWM_FLOAT_INT, /* pairs are C structs of a value and an index, so their extent may exceed their size */
    HWM_DOUBLE_INT,
    HWM_LONG_INT,
    HWM_INT_INT,
    HWM_SHORT_INT,
    HWM_LONG_DOUBLE_INT,
    HWM_FLOAT_FLOAT,
    HWM_DOUBLE_DOUBLE,
    HWM_OPAQUE, /* can be moved but has no arithmetic: MPI_PACKED, and Fortran's 2-byte reals */
    HWM_SCALARS
} hwm_scalar;

/** The standard's groups of predefined types, which decide the operations that apply. One bit each. */
typedef enum hwm_family {
    HWM_FAMILY_NONE = 0,      /* MPI_PACKED, MPI_WCHAR, MPI_CHARACTER */
    HWM_FAMILY_C_INTEGER = 1, /* with MPI_CHAR, which programs reduce although the standard does not list it */
    HWM_FAMILY_FORTRAN_INTEGER = 2,
    HWM_FAMILY_FLOATING = 4,
    HWM_FAMILY_LOGICAL = 8, /* the scalar is an integer; true is 1 */
    HWM_FAMILY_COMPLEX = 16,
    HWM_FAMILY_BYTE = 32,
    HWM_FAMILY_ADDRESS = 64, /* MPI_AINT, MPI_OFFSET, MPI_COUNT */
    HWM_FAMILY_PAIR = 128,
} hwm_family;

typedef struct hwm_datatype {
    hwm_object object;
    int64_t size; /* data bytes in one item */
    int64_t lower_bound, extent;
    int64_t true_lower_bound, true_extent;
    bool committed;
    bool dense;      /* any number of items make one run of bytes, which starts at true_lower_bound */
    bool predefined; /* cannot be freed */
    bool resized;    /* the bounds were set, here or in a part, and do not follow from the data */
    int alignment;
    int user_references; /* how many of the references are handles that the user must free */
    hwm_layout layout;

    /** The predefined type that all the data has, or NULL if types are mixed or there is no data. A predefined type,
     *  pairs included, is its own element. Its handle is the same in every process. */
    struct hwm_datatype *element;
    hwm_scalar scalar; /* of `element`; HWM_OPAQUE without one */
    hwm_family family; /* of `element`; HWM_FAMILY_NONE without one */

    int64_t basic_count;                /* basic elements in one item, where a pair counts as two */
    int64_t external_size;              /* of one item in external32 */
    int64_t member_count;               /* 0 for a basic type */
    struct hwm_member *members;         /* the type signature, one level deep */
    struct hwm_type_contents *contents; /* what MPI_Type_get_contents returns; NULL for a named type */
    struct hwm_attribute *attributes;
    char name[MPI_MAX_OBJECT_NAME];
} hwm_datatype;

/** `count` items of `type` in a type signature. */
typedef struct hwm_member {
    int64_t count;
    hwm_datatype *type;
} hwm_member;

/** MPI_BYTE. */
extern HWM_HIDDEN hwm_datatype hwm_byte;

/** The datatype behind a handle, or NULL. Predefined types exist from load time on. */
HWM_INLINE hwm_datatype *hwm_datatype_find(MPI_Datatype handle)
{
    return hwm_object_find(handle, HWM_KIND_DATATYPE);
}

/** The predefined pair of these two types, or MPI_DATATYPE_NULL. */
MPI_Datatype hwm_datatype_pair_of(MPI_Datatype value, MPI_Datatype index);

/** Derive `dense`, `scalar` and `family`, once the other members are set. */
void hwm_datatype_classify(hwm_datatype *type);

void hwm_datatype_destroy(hwm_datatype *type);

/** Whatever uses a type after its call has returned holds a reference. The handle stays valid as long as the type
 *  lives, so it can be given to a user's reduction function even after MPI_Type_free. */
static inline void hwm_datatype_retain(hwm_datatype *type)
{
    type->object.references++;
}

static inline void hwm_datatype_release(hwm_datatype *type)
{
    if (HWM_UNLIKELY(--type->object.references == 0)) hwm_datatype_destroy(type);
}

/** The basic elements in the first `bytes` of a stream of `type`, or -1 if that ends inside one. */
int64_t hwm_datatype_count_elements(const hwm_datatype *type, int64_t bytes);

/** The inverse: the bytes that the first `elements` basic elements take. */
int64_t hwm_datatype_element_bytes(const hwm_datatype *type, int64_t elements);

/** Describe a type's layout, bounds and element to another process of the same architecture. Returns the length of
 *  the description, a multiple of 8, and writes it unless `out` is NULL. Neither side needs aligned memory. */
size_t hwm_datatype_serialise(const hwm_datatype *type, void *out);

/** A committed type from such a description, good for spans but without a signature. Release it. */
hwm_datatype *hwm_datatype_deserialise(const void *description);

#endif
