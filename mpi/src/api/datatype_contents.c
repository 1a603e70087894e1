/* How a datatype was made. */
#include "api/result.h"
#include "object/type_contents.h"

static const hwm_type_contents named = {.combiner = MPI_COMBINER_NAMED};

static const hwm_type_contents *arg_contents(hwm_call *call, MPI_Datatype datatype, bool takes_large_counts)
{
    const hwm_datatype *type = hwm_arg_object(call, "datatype", datatype, HWM_KIND_DATATYPE);
    const hwm_type_contents *contents = type && type->contents ? type->contents : &named;
    HWM_REQUIRE(call, takes_large_counts || hwm_type_contents_numbers(contents, HWM_WIDTH_LARGE, NULL) == 0,
                MPI_ERR_TYPE, "datatype was made by a large-count constructor: use %s_c", call->site.name);
    return contents;
}

static int get_envelope(hwm_site site, MPI_Datatype datatype, const hwm_count_slot *numbers, int widths,
                        hwm_count_slot types, int *combiner)
{
    hwm_call call = hwm_enter_plain(site);
    const hwm_type_contents *contents = arg_contents(&call, datatype, widths == HWM_WIDTHS);
    for (int width = 0; width < widths; width++)
        hwm_count_slot_write(&call, numbers[width], hwm_type_contents_numbers(contents, width, NULL));
    hwm_count_slot_write(&call, types, contents->type_count);
    hwm_count_slot_write(&call, HWM_SLOT(combiner), contents->combiner);
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Type_get_envelope(MPI_Datatype datatype, int *num_integers, int *num_addresses, int *num_datatypes,
                           int *combiner)
{
    const hwm_count_slot numbers[] = {HWM_SLOT(num_integers), HWM_SLOT(num_addresses)};
    return get_envelope(HWM_HERE, datatype, numbers, HWM_WIDTH_LARGE, HWM_SLOT(num_datatypes), combiner);
}
HWM_ALIAS(Type_get_envelope);

int PMPI_Type_get_envelope_c(MPI_Datatype datatype, MPI_Count *num_integers, MPI_Count *num_addresses,
                             MPI_Count *num_large_counts, MPI_Count *num_datatypes, int *combiner)
{
    const hwm_count_slot numbers[] = {HWM_SLOT(num_integers), HWM_SLOT(num_addresses), HWM_SLOT(num_large_counts)};
    return get_envelope(HWM_HERE, datatype, numbers, HWM_WIDTHS, HWM_SLOT(num_datatypes), combiner);
}
HWM_ALIAS(Type_get_envelope_c);

typedef struct out_array {
    const char *name;
    MPI_Count length;
    void *array;
} out_array;

static void require_capacity(hwm_call *call, out_array given, MPI_Count needed)
{
    HWM_REQUIRE(call, given.length >= needed, MPI_ERR_ARG, "max_%s = %lld, but the datatype has %lld", given.name,
                (long long)given.length, (long long)needed);
    HWM_REQUIRE(call, given.array || needed == 0, MPI_ERR_ARG, "array_of_%s is NULL", given.name);
}

static int get_contents(hwm_site site, MPI_Datatype datatype, const out_array *numbers, int widths, out_array types)
{
    hwm_call call = hwm_enter_plain(site);
    const hwm_type_contents *contents = arg_contents(&call, datatype, widths == HWM_WIDTHS);
    HWM_REQUIRE(&call, contents != &named, MPI_ERR_TYPE, "datatype is a named type, which has no contents");
    for (int width = 0; width < widths; width++)
        require_capacity(&call, numbers[width], hwm_type_contents_numbers(contents, width, NULL));
    require_capacity(&call, types, contents->type_count);
    if (call.error) return hwm_leave(&call, call.error);
    for (int width = 0; width < widths; width++) hwm_type_contents_numbers(contents, width, numbers[width].array);
    for (int64_t i = 0; i < contents->type_count; i++) {
        hwm_datatype *part = contents->types[i];
        ((MPI_Datatype *)types.array)[i] = part->object.handle;
        if (part->predefined) continue;
        hwm_datatype_retain(part);
        part->user_references++;
    }
    return hwm_leave(&call, MPI_SUCCESS);
}

#define OUT_ARRAY(name) ((out_array){#name, max_##name, array_of_##name})

int PMPI_Type_get_contents(MPI_Datatype datatype, int max_integers, int max_addresses, int max_datatypes,
                           int array_of_integers[], MPI_Aint array_of_addresses[], MPI_Datatype array_of_datatypes[])
{
    const out_array numbers[] = {OUT_ARRAY(integers), OUT_ARRAY(addresses)};
    return get_contents(HWM_HERE, datatype, numbers, HWM_WIDTH_LARGE, OUT_ARRAY(datatypes));
}
HWM_ALIAS(Type_get_contents);

int PMPI_Type_get_contents_c(MPI_Datatype datatype, MPI_Count max_integers, MPI_Count max_addresses,
                             MPI_Count max_large_counts, MPI_Count max_datatypes, int array_of_integers[],
                             MPI_Aint array_of_addresses[], MPI_Count array_of_large_counts[],
                             MPI_Datatype array_of_datatypes[])
{
    const out_array numbers[] = {OUT_ARRAY(integers), OUT_ARRAY(addresses), OUT_ARRAY(large_counts)};
    return get_contents(HWM_HERE, datatype, numbers, HWM_WIDTHS, OUT_ARRAY(datatypes));
}
HWM_ALIAS(Type_get_contents_c);
