/* Finding the predefined type of a size, a Fortran kind or a value-index pair. */
#include "api/call.h"
#include "object/type_contents.h"

#include <float.h>

typedef struct kind {
    int class;
    MPI_Datatype type;
    int digits, range; /* decimal, as in selected_real_kind; a range of 0 marks a type that only has a size */
} kind;

/* Ascending within each class. Where long double is x87's, it is also a kind of gfortran's and flang's. */
static const kind kinds[] = {
    {MPI_TYPECLASS_INTEGER, MPI_INTEGER1, 0, 2},
    {MPI_TYPECLASS_INTEGER, MPI_INTEGER2, 0, 4},
    {MPI_TYPECLASS_INTEGER, MPI_INTEGER4, 0, 9},
    {MPI_TYPECLASS_INTEGER, MPI_INTEGER8, 0, 18},
    {MPI_TYPECLASS_INTEGER, MPI_INTEGER16, 0, 38},
    {MPI_TYPECLASS_REAL, MPI_REAL2, 0, 0},
    {MPI_TYPECLASS_REAL, MPI_REAL4, 6, 37},
    {MPI_TYPECLASS_REAL, MPI_REAL8, 15, 307},
#if LDBL_MANT_DIG == 64
    {MPI_TYPECLASS_REAL, MPI_LONG_DOUBLE, 18, 4931},
#endif
    {MPI_TYPECLASS_REAL, MPI_REAL16, 33, 4931},
    {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX4, 0, 0},
    {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX8, 6, 37},
    {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX16, 15, 307},
#if LDBL_MANT_DIG == 64
    {MPI_TYPECLASS_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX, 18, 4931},
#endif
    {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX32, 33, 4931},
    {MPIX_TYPECLASS_LOGICAL, MPI_LOGICAL1, 0, 0},
    {MPIX_TYPECLASS_LOGICAL, MPI_LOGICAL2, 0, 0},
    {MPIX_TYPECLASS_LOGICAL, MPI_LOGICAL4, 0, 0},
    {MPIX_TYPECLASS_LOGICAL, MPI_LOGICAL8, 0, 0},
    {MPIX_TYPECLASS_LOGICAL, MPI_LOGICAL16, 0, 0},
};

static const kind *const kinds_end = kinds + sizeof kinds / sizeof *kinds;

int PMPI_Type_match_size(int typeclass, int size, MPI_Datatype *datatype)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const kind *match = NULL; /* the most precise, of two that have the size */
    for (const kind *each = kinds; each < kinds_end; each++)
        if (each->class == typeclass && hwm_datatype_find(each->type)->size == size) match = each;
    HWM_REQUIRE(&call, match, MPI_ERR_ARG, "typeclass = %d has no type of size = %d", typeclass, size);
    if (hwm_arg_pointer(&call, "datatype", datatype)) *datatype = match->type;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Type_match_size);

int PMPI_Type_get_value_index(MPI_Datatype value_type, MPI_Datatype index_type, MPI_Datatype *pair_type)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_arg_object(&call, "value_type", value_type, HWM_KIND_DATATYPE);
    hwm_arg_object(&call, "index_type", index_type, HWM_KIND_DATATYPE);
    if (hwm_arg_pointer(&call, "pair_type", pair_type)) *pair_type = hwm_datatype_pair_of(value_type, index_type);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Type_get_value_index);

/* Such types cannot be freed, so asking again must not make another. */
typedef struct selected_kind {
    struct selected_kind *next;
    int combiner, digits, range;
    hwm_datatype type;
} selected_kind;

static selected_kind *selected_kinds;

static hwm_datatype *selected_type(int combiner, int digits, int range, MPI_Datatype named)
{
    for (selected_kind *known = selected_kinds; known; known = known->next)
        if (known->combiner == combiner && known->digits == digits && known->range == range) return &known->type;
    const hwm_numbers arguments[] = {{"p", HWM_WIDTH_INT, 1, &digits}, {"r", HWM_WIDTH_INT, 1, &range}};
    int skipped = combiner == MPI_COMBINER_F90_INTEGER;
    selected_kind *added = hwm_allocate(1, sizeof *added);
    *added = (selected_kind){selected_kinds, combiner, digits, range, *hwm_datatype_find(named)};
    selected_kinds = added;
    hwm_datatype *type = &added->type;
    type->contents = hwm_type_contents_create(combiner, arguments + skipped, 2 - skipped, NULL, 0);
    type->attributes = NULL;
    type->name[0] = '\0';
    hwm_object_publish(&type->object, HWM_KIND_DATATYPE);
    type->object.references = 1;
    return type;
}

static int select_kind(hwm_site site, int combiner, int class, int digits, int range, MPI_Datatype *newtype)
{
    hwm_call call = hwm_enter_plain(site);
    const kind *match = kinds;
    while (match < kinds_end &&
           (match->class != class || !match->range || match->digits < digits || match->range < range))
        match++;
    HWM_REQUIRE(&call, digits != MPI_UNDEFINED || range != MPI_UNDEFINED, MPI_ERR_ARG,
                "neither a precision nor a range is given");
    HWM_REQUIRE(&call, match < kinds_end, MPI_ERR_ARG, "no type has %d digits and the range r = %d",
                digits < 0 ? 0 : digits, range < 0 ? 0 : range);
    if (hwm_arg_pointer(&call, "newtype", newtype))
        *newtype = selected_type(combiner, digits, range, match->type)->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Type_create_f90_integer(int r, MPI_Datatype *newtype)
{
    return select_kind(HWM_HERE, MPI_COMBINER_F90_INTEGER, MPI_TYPECLASS_INTEGER, MPI_UNDEFINED, r, newtype);
}
HWM_ALIAS(Type_create_f90_integer);

int PMPI_Type_create_f90_real(int p, int r, MPI_Datatype *newtype)
{
    return select_kind(HWM_HERE, MPI_COMBINER_F90_REAL, MPI_TYPECLASS_REAL, p, r, newtype);
}
HWM_ALIAS(Type_create_f90_real);

int PMPI_Type_create_f90_complex(int p, int r, MPI_Datatype *newtype)
{
    return select_kind(HWM_HERE, MPI_COMBINER_F90_COMPLEX, MPI_TYPECLASS_COMPLEX, p, r, newtype);
}
HWM_ALIAS(Type_create_f90_complex);
