/* The datatype constructors. Each only lists its arguments: object/type_contents.h does the rest. */
#include "api/call.h"
#include "object/attribute.h"
#include "object/type_contents.h"

/* clang-format off */
#define INT(name) {#name, HWM_WIDTH_INT, 1, &(name)}
#define ADDRESS(name) {#name, HWM_WIDTH_ADDRESS, 1, &(name)}
#define LARGE(name) {#name, HWM_WIDTH_LARGE, 1, &(name)}
#define INTS(name, length) {#name, HWM_WIDTH_INT, length, name}
#define ADDRESSES(name, length) {#name, HWM_WIDTH_ADDRESS, length, name}
#define LARGES(name, length) {#name, HWM_WIDTH_LARGE, length, name}
/* clang-format on */

/** `length` is the call's count or ndims, and the list of arguments ends at the first without a name. */
#define CONSTRUCT(combiner, length, oldtypes, ...) \
    construct(HWM_HERE, MPI_COMBINER_##combiner, length, (const hwm_numbers[]){__VA_ARGS__, {0}}, oldtypes, newtype)

static int construct(hwm_site site, int combiner, MPI_Count length, const hwm_numbers *arguments,
                     const MPI_Datatype *oldtypes, MPI_Datatype *newtype)
{
    hwm_call call = hwm_enter_plain(site);
    bool is_struct = combiner == MPI_COMBINER_STRUCT;
    if (combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY)
        HWM_REQUIRE(&call, length > 0, MPI_ERR_DIMS, "ndims = %lld is not positive", (long long)length);
    hwm_arg_count(&call, "count", length);
    int argument_count = 0;
    for (const hwm_numbers *argument = arguments; argument->name; argument++, argument_count++)
        if (argument->length > 0) hwm_arg_pointer(&call, argument->name, argument->values);
    MPI_Count type_count = is_struct ? length : 1;
    if (type_count > 0) hwm_arg_pointer(&call, "array_of_types", oldtypes);
    for (MPI_Count i = 0; i < type_count && !call.error; i++)
        hwm_arg_object(&call, is_struct ? "an entry of array_of_types" : "oldtype", oldtypes[i], HWM_KIND_DATATYPE);
    if (!hwm_arg_pointer(&call, "newtype", newtype)) return hwm_leave(&call, call.error);
    hwm_datatype *type;
    int error =
        hwm_datatype_create(hwm_type_contents_create(combiner, arguments, argument_count, oldtypes, type_count), &type);
    if (!error) *newtype = type->object.handle;
    return hwm_leave(&call, error);
}

int PMPI_Type_dup(MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_datatype *old = hwm_arg_object(&call, "oldtype", oldtype, HWM_KIND_DATATYPE), *type;
    if (!hwm_arg_pointer(&call, "newtype", newtype)) return hwm_leave(&call, call.error);
    int error = hwm_datatype_create(hwm_type_contents_create(MPI_COMBINER_DUP, NULL, 0, &oldtype, 1), &type);
    if (error) return hwm_leave(&call, error);
    error = hwm_attributes_copy(&type->attributes, old->attributes, oldtype);
    *newtype = error ? MPI_DATATYPE_NULL : type->object.handle;
    if (error) {
        hwm_attributes_discard(&type->attributes, type->object.handle);
        hwm_datatype_release(type);
    }
    return hwm_leave(&call, error);
}
HWM_ALIAS(Type_dup);

int PMPI_Type_contiguous(int count, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(CONTIGUOUS, count, &oldtype, INT(count));
}
HWM_ALIAS(Type_contiguous);

int PMPI_Type_contiguous_c(MPI_Count count, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(CONTIGUOUS, count, &oldtype, LARGE(count));
}
HWM_ALIAS(Type_contiguous_c);

int PMPI_Type_vector(int count, int blocklength, int stride, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(VECTOR, count, &oldtype, INT(count), INT(blocklength), INT(stride));
}
HWM_ALIAS(Type_vector);

int PMPI_Type_vector_c(MPI_Count count, MPI_Count blocklength, MPI_Count stride, MPI_Datatype oldtype,
                       MPI_Datatype *newtype)
{
    return CONSTRUCT(VECTOR, count, &oldtype, LARGE(count), LARGE(blocklength), LARGE(stride));
}
HWM_ALIAS(Type_vector_c);

int PMPI_Type_create_hvector(int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(HVECTOR, count, &oldtype, INT(count), INT(blocklength), ADDRESS(stride));
}
HWM_ALIAS(Type_create_hvector);

int PMPI_Type_create_hvector_c(MPI_Count count, MPI_Count blocklength, MPI_Count stride, MPI_Datatype oldtype,
                               MPI_Datatype *newtype)
{
    return CONSTRUCT(HVECTOR, count, &oldtype, LARGE(count), LARGE(blocklength), LARGE(stride));
}
HWM_ALIAS(Type_create_hvector_c);

int PMPI_Type_indexed(int count, const int array_of_blocklengths[], const int array_of_displacements[],
                      MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(INDEXED, count, &oldtype, INT(count), INTS(array_of_blocklengths, count),
                     INTS(array_of_displacements, count));
}
HWM_ALIAS(Type_indexed);

int PMPI_Type_indexed_c(MPI_Count count, const MPI_Count array_of_blocklengths[],
                        const MPI_Count array_of_displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(INDEXED, count, &oldtype, LARGE(count), LARGES(array_of_blocklengths, count),
                     LARGES(array_of_displacements, count));
}
HWM_ALIAS(Type_indexed_c);

int PMPI_Type_create_hindexed(int count, const int array_of_blocklengths[], const MPI_Aint array_of_displacements[],
                              MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(HINDEXED, count, &oldtype, INT(count), INTS(array_of_blocklengths, count),
                     ADDRESSES(array_of_displacements, count));
}
HWM_ALIAS(Type_create_hindexed);

int PMPI_Type_create_hindexed_c(MPI_Count count, const MPI_Count array_of_blocklengths[],
                                const MPI_Count array_of_displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(HINDEXED, count, &oldtype, LARGE(count), LARGES(array_of_blocklengths, count),
                     LARGES(array_of_displacements, count));
}
HWM_ALIAS(Type_create_hindexed_c);

int PMPI_Type_create_indexed_block(int count, int blocklength, const int array_of_displacements[], MPI_Datatype oldtype,
                                   MPI_Datatype *newtype)
{
    return CONSTRUCT(INDEXED_BLOCK, count, &oldtype, INT(count), INT(blocklength), INTS(array_of_displacements, count));
}
HWM_ALIAS(Type_create_indexed_block);

int PMPI_Type_create_indexed_block_c(MPI_Count count, MPI_Count blocklength, const MPI_Count array_of_displacements[],
                                     MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(INDEXED_BLOCK, count, &oldtype, LARGE(count), LARGE(blocklength),
                     LARGES(array_of_displacements, count));
}
HWM_ALIAS(Type_create_indexed_block_c);

int PMPI_Type_create_hindexed_block(int count, int blocklength, const MPI_Aint array_of_displacements[],
                                    MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(HINDEXED_BLOCK, count, &oldtype, INT(count), INT(blocklength),
                     ADDRESSES(array_of_displacements, count));
}
HWM_ALIAS(Type_create_hindexed_block);

int PMPI_Type_create_hindexed_block_c(MPI_Count count, MPI_Count blocklength, const MPI_Count array_of_displacements[],
                                      MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(HINDEXED_BLOCK, count, &oldtype, LARGE(count), LARGE(blocklength),
                     LARGES(array_of_displacements, count));
}
HWM_ALIAS(Type_create_hindexed_block_c);

int PMPI_Type_create_struct(int count, const int array_of_blocklengths[], const MPI_Aint array_of_displacements[],
                            const MPI_Datatype array_of_types[], MPI_Datatype *newtype)
{
    return CONSTRUCT(STRUCT, count, array_of_types, INT(count), INTS(array_of_blocklengths, count),
                     ADDRESSES(array_of_displacements, count));
}
HWM_ALIAS(Type_create_struct);

int PMPI_Type_create_struct_c(MPI_Count count, const MPI_Count array_of_blocklengths[],
                              const MPI_Count array_of_displacements[], const MPI_Datatype array_of_types[],
                              MPI_Datatype *newtype)
{
    return CONSTRUCT(STRUCT, count, array_of_types, LARGE(count), LARGES(array_of_blocklengths, count),
                     LARGES(array_of_displacements, count));
}
HWM_ALIAS(Type_create_struct_c);

int PMPI_Type_create_subarray(int ndims, const int array_of_sizes[], const int array_of_subsizes[],
                              const int array_of_starts[], int order, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(SUBARRAY, ndims, &oldtype, INT(ndims), INTS(array_of_sizes, ndims), INTS(array_of_subsizes, ndims),
                     INTS(array_of_starts, ndims), INT(order));
}
HWM_ALIAS(Type_create_subarray);

int PMPI_Type_create_subarray_c(int ndims, const MPI_Count array_of_sizes[], const MPI_Count array_of_subsizes[],
                                const MPI_Count array_of_starts[], int order, MPI_Datatype oldtype,
                                MPI_Datatype *newtype)
{
    return CONSTRUCT(SUBARRAY, ndims, &oldtype, INT(ndims), LARGES(array_of_sizes, ndims),
                     LARGES(array_of_subsizes, ndims), LARGES(array_of_starts, ndims), INT(order));
}
HWM_ALIAS(Type_create_subarray_c);

int PMPI_Type_create_darray(int size, int rank, int ndims, const int array_of_gsizes[], const int array_of_distribs[],
                            const int array_of_dargs[], const int array_of_psizes[], int order, MPI_Datatype oldtype,
                            MPI_Datatype *newtype)
{
    return CONSTRUCT(DARRAY, ndims, &oldtype, INT(size), INT(rank), INT(ndims), INTS(array_of_gsizes, ndims),
                     INTS(array_of_distribs, ndims), INTS(array_of_dargs, ndims), INTS(array_of_psizes, ndims),
                     INT(order));
}
HWM_ALIAS(Type_create_darray);

int PMPI_Type_create_darray_c(int size, int rank, int ndims, const MPI_Count array_of_gsizes[],
                              const int array_of_distribs[], const int array_of_dargs[], const int array_of_psizes[],
                              int order, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return CONSTRUCT(DARRAY, ndims, &oldtype, INT(size), INT(rank), INT(ndims), LARGES(array_of_gsizes, ndims),
                     INTS(array_of_distribs, ndims), INTS(array_of_dargs, ndims), INTS(array_of_psizes, ndims),
                     INT(order));
}
HWM_ALIAS(Type_create_darray_c);

int PMPI_Type_create_resized(MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent, MPI_Datatype *newtype)
{
    return CONSTRUCT(RESIZED, 0, &oldtype, ADDRESS(lb), ADDRESS(extent));
}
HWM_ALIAS(Type_create_resized);

int PMPI_Type_create_resized_c(MPI_Datatype oldtype, MPI_Count lb, MPI_Count extent, MPI_Datatype *newtype)
{
    return CONSTRUCT(RESIZED, 0, &oldtype, LARGE(lb), LARGE(extent));
}
HWM_ALIAS(Type_create_resized_c);
