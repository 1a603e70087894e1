/* Committing, freeing and naming datatypes, and questions about their sizes. */
#include "api/result.h"
#include "object/attribute.h"
#include "p2p/status.h"
#include "util/text.h"

static hwm_datatype *arg_type(hwm_call *call, MPI_Datatype datatype)
{
    return hwm_arg_object(call, "datatype", datatype, HWM_KIND_DATATYPE);
}

static hwm_datatype *arg_type_at(hwm_call *call, const MPI_Datatype *datatype)
{
    hwm_datatype *type = hwm_arg_pointer(call, "datatype", datatype) ? arg_type(call, *datatype) : NULL;
    HWM_REQUIRE(call, type->predefined || type->user_references > 0, MPI_ERR_TYPE, "datatype has been freed");
    return type;
}

int PMPI_Type_commit(MPI_Datatype *datatype)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_datatype *type = arg_type_at(&call, datatype);
    if (!call.error) type->committed = true;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Type_commit);

int PMPI_Type_free(MPI_Datatype *datatype)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_datatype *type = arg_type_at(&call, datatype);
    HWM_REQUIRE(&call, !type->predefined, MPI_ERR_TYPE, "datatype %s is predefined and cannot be freed", type->name);
    if (!call.error && type->user_references == 1) call.error = hwm_attributes_clear(&type->attributes, *datatype);
    if (call.error) return hwm_leave(&call, call.error);
    type->user_references--;
    hwm_datatype_release(type);
    *datatype = MPI_DATATYPE_NULL;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Type_free);

int PMPI_Type_set_name(MPI_Datatype datatype, const char *type_name)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_datatype *type = arg_type(&call, datatype);
    if (hwm_arg_pointer(&call, "type_name", type_name)) hwm_put_text(type->name, sizeof type->name, type_name);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Type_set_name);

int PMPI_Type_get_name(MPI_Datatype datatype, char *type_name, int *resultlen)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const hwm_datatype *type = datatype == MPI_DATATYPE_NULL ? NULL : arg_type(&call, datatype);
    if (hwm_arg_pointer(&call, "type_name", type_name) && hwm_arg_pointer(&call, "resultlen", resultlen))
        *resultlen = hwm_put_text(type_name, MPI_MAX_OBJECT_NAME, type ? type->name : "MPI_DATATYPE_NULL");
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Type_get_name);

int PMPI_Get_address(const void *location, MPI_Aint *address)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_count_slot_write(&call, HWM_SLOT(address), (MPI_Aint)location);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Get_address);

MPI_Aint PMPI_Aint_add(MPI_Aint base, MPI_Aint disp)
{
    return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp);
}
HWM_ALIAS(Aint_add);

MPI_Aint PMPI_Aint_diff(MPI_Aint addr1, MPI_Aint addr2)
{
    return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2);
}
HWM_ALIAS(Aint_diff);

static int get_size(hwm_site site, MPI_Datatype datatype, hwm_count_slot size)
{
    hwm_call call = hwm_enter_plain(site);
    const hwm_datatype *type = arg_type(&call, datatype);
    if (type) hwm_count_slot_write(&call, size, type->size);
    return hwm_leave(&call, MPI_SUCCESS);
}

static int get_extent(hwm_site site, MPI_Datatype datatype, bool of_data, hwm_count_slot low, hwm_count_slot extent)
{
    hwm_call call = hwm_enter_plain(site);
    const hwm_datatype *type = arg_type(&call, datatype);
    if (type) {
        hwm_count_slot_write(&call, low, of_data ? type->true_lower_bound : type->lower_bound);
        hwm_count_slot_write(&call, extent, of_data ? type->true_extent : type->extent);
    }
    return hwm_leave(&call, MPI_SUCCESS);
}

static int get_elements(hwm_site site, const MPI_Status *status, MPI_Datatype datatype, hwm_count_slot count)
{
    hwm_call call = hwm_enter_plain(site);
    const hwm_datatype *type = arg_type(&call, datatype);
    if (hwm_arg_pointer(&call, "status", status)) {
        int64_t elements = hwm_datatype_count_elements(type, hwm_status_bytes(status));
        hwm_count_slot_write(&call, count, elements < 0 ? MPI_UNDEFINED : elements);
    }
    return hwm_leave(&call, MPI_SUCCESS);
}

static int set_elements(hwm_site site, MPI_Status *status, MPI_Datatype datatype, MPI_Count count)
{
    hwm_call call = hwm_enter_plain(site);
    const hwm_datatype *type = arg_type(&call, datatype);
    hwm_arg_count(&call, "count", count);
    HWM_REQUIRE(&call, type->size == 0 || count / type->basic_count <= (INT64_MAX - type->size + 1) / type->size,
                MPI_ERR_COUNT, "the size of %lld elements does not fit in 64 bits", (long long)count);
    if (hwm_arg_pointer(&call, "status", status)) hwm_status_set_bytes(status, hwm_datatype_element_bytes(type, count));
    return hwm_leave(&call, MPI_SUCCESS);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types. */
#define QUERIES(suffix, count_type, address_type)                                                                  \
    int PMPI_Type_size##suffix(MPI_Datatype datatype, count_type *size)                                            \
    {                                                                                                              \
        return get_size(HWM_HERE, datatype, HWM_SLOT(size));                                                       \
    }                                                                                                              \
    int PMPI_Type_get_extent##suffix(MPI_Datatype datatype, address_type *lb, address_type *extent)                \
    {                                                                                                              \
        return get_extent(HWM_HERE, datatype, false, HWM_SLOT(lb), HWM_SLOT(extent));                              \
    }                                                                                                              \
    int PMPI_Type_get_true_extent##suffix(MPI_Datatype datatype, address_type *true_lb, address_type *true_extent) \
    {                                                                                                              \
        return get_extent(HWM_HERE, datatype, true, HWM_SLOT(true_lb), HWM_SLOT(true_extent));                     \
    }                                                                                                              \
    int PMPI_Get_elements##suffix(const MPI_Status *status, MPI_Datatype datatype, count_type *count)              \
    {                                                                                                              \
        return get_elements(HWM_HERE, status, datatype, HWM_SLOT(count));                                          \
    }                                                                                                              \
    int PMPI_Status_set_elements##suffix(MPI_Status *status, MPI_Datatype datatype, count_type count)              \
    {                                                                                                              \
        return set_elements(HWM_HERE, status, datatype, count);                                                    \
    }                                                                                                              \
    HWM_ALIAS(Type_size##suffix);                                                                                  \
    HWM_ALIAS(Type_get_extent##suffix);                                                                            \
    HWM_ALIAS(Type_get_true_extent##suffix);                                                                       \
    HWM_ALIAS(Get_elements##suffix);                                                                               \
    HWM_ALIAS(Status_set_elements##suffix)
/* NOLINTEND(bugprone-macro-parentheses) */

QUERIES(, int, MPI_Aint);
QUERIES(_c, MPI_Count, MPI_Count);
QUERIES(_x, MPI_Count, MPI_Count);
