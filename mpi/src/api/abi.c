/* The ABI's own calls, which let bindings for other languages be built on this library. */
#include "api/call.h"
#include "object/info.h"

#include <stdlib.h>

/* Another thread may be moving the table of handles. */
static void *from_int(int value)
{
    if (!hwm_threaded) return hwm_handle_from_int(value);
    hwm_lock();
    void *handle = hwm_handle_from_int(value);
    hwm_unlock();
    return handle;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `parameter` is a name being declared. */
#define CONVERSIONS(prefix, handle_type, parameter)    \
    int PMPI_##prefix##_toint(handle_type parameter)   \
    {                                                  \
        return hwm_handle_to_int(parameter);           \
    }                                                  \
    handle_type PMPI_##prefix##_fromint(int parameter) \
    {                                                  \
        return from_int(parameter);                    \
    }                                                  \
    HWM_ALIAS(prefix##_toint);                         \
    HWM_ALIAS(prefix##_fromint)
/* NOLINTEND(bugprone-macro-parentheses) */

CONVERSIONS(Comm, MPI_Comm, comm);
CONVERSIONS(Errhandler, MPI_Errhandler, errhandler);
CONVERSIONS(File, MPI_File, file);
CONVERSIONS(Group, MPI_Group, group);
CONVERSIONS(Info, MPI_Info, info);
CONVERSIONS(Message, MPI_Message, message);
CONVERSIONS(Op, MPI_Op, op);
CONVERSIONS(Request, MPI_Request, request);
CONVERSIONS(Session, MPI_Session, session);
CONVERSIONS(Type, MPI_Datatype, datatype);
CONVERSIONS(Win, MPI_Win, win);

int PMPI_Abi_get_version(int *abi_major, int *abi_minor)
{
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    if (hwm_arg_pointer(&call, "abi_major", abi_major)) *abi_major = MPI_ABI_VERSION;
    if (hwm_arg_pointer(&call, "abi_minor", abi_minor)) *abi_minor = MPI_ABI_SUBVERSION;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Abi_get_version);

int PMPI_Abi_get_info(MPI_Info *info)
{
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    if (hwm_arg_pointer(&call, "info", info)) {
        hwm_info *sizes = hwm_info_copy(NULL);
        hwm_info_set_number(sizes, "mpi_aint_size", sizeof(MPI_Aint));
        hwm_info_set_number(sizes, "mpi_count_size", sizeof(MPI_Count));
        hwm_info_set_number(sizes, "mpi_offset_size", sizeof(MPI_Offset));
        *info = sizes->object.handle;
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Abi_get_info);

static const hwm_info *fortran_info;

int PMPI_Abi_get_fortran_info(MPI_Info *info)
{
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    if (hwm_arg_pointer(&call, "info", info))
        *info = fortran_info ? hwm_info_copy(fortran_info)->object.handle : MPI_INFO_NULL;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Abi_get_fortran_info);

static void require_size(hwm_call *call, const hwm_info *info, const char *key, MPI_Datatype datatype)
{
    const char *value = hwm_info_get(info, key);
    const hwm_datatype *type = hwm_datatype_find(datatype);
    HWM_REQUIRE(call, !value || strtol(value, NULL, 10) == type->size, MPI_ERR_ABI, "%s = %.20s, but %s has %d bytes",
                key, value, type->name, (int)type->size);
}

int PMPI_Abi_set_fortran_info(MPI_Info info)
{
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    const hwm_info *given = hwm_arg_object(&call, "info", info, HWM_KIND_INFO);
    HWM_REQUIRE(&call, !fortran_info, MPI_ERR_ABI, "the Fortran info can be set only once");
    require_size(&call, given, "mpi_logical_size", MPI_LOGICAL);
    require_size(&call, given, "mpi_integer_size", MPI_INTEGER);
    require_size(&call, given, "mpi_real_size", MPI_REAL);
    require_size(&call, given, "mpi_double_precision_size", MPI_DOUBLE_PRECISION);
    if (!call.error) fortran_info = hwm_info_copy(given);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Abi_set_fortran_info);

enum { LARGEST_LOGICAL = 16 };

typedef struct booleans {
    bool is_set;
    unsigned char true_value[LARGEST_LOGICAL], false_value[LARGEST_LOGICAL];
} booleans;

static booleans *arg_booleans(hwm_call *call, int size, const void *logical_true, const void *logical_false)
{
    static booleans by_size[LARGEST_LOGICAL + 1];
    HWM_REQUIRE(call, size > 0 && size <= LARGEST_LOGICAL && (size & (size - 1)) == 0, MPI_ERR_ARG,
                "logical_size = %d is not 1, 2, 4, 8 or 16", size);
    hwm_arg_pointer(call, "logical_true", logical_true);
    return hwm_arg_pointer(call, "logical_false", logical_false) ? &by_size[size] : NULL;
}

int PMPI_Abi_get_fortran_booleans(int logical_size, void *logical_true, void *logical_false, int *is_set)
{
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    const booleans *known = arg_booleans(&call, logical_size, logical_true, logical_false);
    if (hwm_arg_pointer(&call, "is_set", is_set)) *is_set = known->is_set;
    if (!call.error && known->is_set) {
        memcpy(logical_true, known->true_value, logical_size);
        memcpy(logical_false, known->false_value, logical_size);
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Abi_get_fortran_booleans);

int PMPI_Abi_set_fortran_booleans(int logical_size, void *logical_true, void *logical_false)
{
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    booleans *known = arg_booleans(&call, logical_size, logical_true, logical_false);
    HWM_REQUIRE(&call, !known->is_set, MPI_ERR_ABI, "the booleans of %d bytes can be set only once", logical_size);
    /* Logical reductions read 0 as false and write 1 for true, which compilers whose true is -1 accept as well. */
    HWM_REQUIRE(&call, memcmp(logical_false, known->false_value, logical_size) == 0 && (*(char *)logical_true & 1),
                MPI_ERR_ABI, "false must be 0, and true an odd number");
    if (!call.error) {
        memcpy(known->true_value, logical_true, logical_size);
        known->is_set = true;
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Abi_set_fortran_booleans);
