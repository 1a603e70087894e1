#include "attributes.h"

#include <search.h>

/* Attributes with one value share this. The tree by address tells it from what C has stored. */
typedef struct stored_value {
    MPI_Aint value;
    MPI_Count references;
} stored_value;

static void *by_value, *by_address;

static int compare_values(const void *first, const void *second)
{
    const stored_value *a = first, *b = second;
    return (a->value > b->value) - (a->value < b->value);
}

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *hwm_attribute_create(MPI_Aint value)
{
    stored_value *added = hwm_allocate(1, sizeof *added);
    added->value = value;
    hwm_lock();
    stored_value *stored = *(stored_value **)tsearch(added, &by_value, compare_values);
    tsearch(stored, &by_address, compare_addresses);
    stored->references++;
    hwm_unlock();
    if (stored != added) free(added);
    return stored;
}

void hwm_attribute_release(void *stored)
{
    hwm_lock();
    if (tfind(stored, &by_address, compare_addresses) && --((stored_value *)stored)->references == 0) {
        tdelete(stored, &by_value, compare_values);
        tdelete(stored, &by_address, compare_addresses);
        free(stored);
    }
    hwm_unlock();
}

static bool is_from_fortran(const void *stored)
{
    hwm_lock();
    bool found = tfind(stored, &by_address, compare_addresses);
    hwm_unlock();
    return found;
}

MPI_Aint hwm_attribute_value(int keyval, const void *stored)
{
    if (keyval == MPI_WIN_BASE) return (MPI_Aint)stored;
    if (keyval == MPI_WIN_SIZE) return *(const MPI_Aint *)stored;
    if ((keyval >= MPI_TAG_UB && keyval <= MPI_UNIVERSE_SIZE) || (keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL))
        return *(const int *)stored;
    return is_from_fortran(stored) ? ((const stored_value *)stored)->value : (MPI_Aint)stored;
}

/* The predefined callbacks, which a program may also call. */

typedef void copy_procedure(int *object, int *keyval, void *extra_state, void *in, void *out, int *flag, int *ierror);
typedef void delete_procedure(int *object, int *keyval, void *value, void *extra_state, int *ierror);

HWM_VISIBLE void mpi_null_copy_fn_(int *object, int *keyval, void *extra_state, void *in, void *out, int *flag,
                                   int *ierror)
{
    (void)object, (void)keyval, (void)extra_state, (void)in, (void)out;
    *flag = false;
    *ierror = MPI_SUCCESS;
}

HWM_VISIBLE void mpi_dup_fn_(int *object, int *keyval, void *extra_state, void *in, void *out, int *flag, int *ierror)
{
    (void)object, (void)keyval, (void)extra_state;
    *(int *)out = *(int *)in;
    *flag = true;
    *ierror = MPI_SUCCESS;
}

HWM_VISIBLE void mpi_comm_dup_fn_(int *object, int *keyval, void *extra_state, void *in, void *out, int *flag,
                                  int *ierror)
{
    (void)object, (void)keyval, (void)extra_state;
    *(MPI_Aint *)out = *(MPI_Aint *)in;
    *flag = true;
    *ierror = MPI_SUCCESS;
}

HWM_VISIBLE void mpi_null_delete_fn_(int *object, int *keyval, void *value, void *extra_state, int *ierror)
{
    (void)object, (void)keyval, (void)value, (void)extra_state;
    *ierror = MPI_SUCCESS;
}

HWM_ALSO_NAMED(mpi_null_copy_fn_, mpi_comm_null_copy_fn_);
HWM_ALSO_NAMED(mpi_null_copy_fn_, mpi_type_null_copy_fn_);
HWM_ALSO_NAMED(mpi_null_copy_fn_, mpi_win_null_copy_fn_);
HWM_ALSO_NAMED(mpi_comm_dup_fn_, mpi_type_dup_fn_);
HWM_ALSO_NAMED(mpi_comm_dup_fn_, mpi_win_dup_fn_);
HWM_ALSO_NAMED(mpi_null_delete_fn_, mpi_comm_null_delete_fn_);
HWM_ALSO_NAMED(mpi_null_delete_fn_, mpi_type_null_delete_fn_);
HWM_ALSO_NAMED(mpi_null_delete_fn_, mpi_win_null_delete_fn_);

typedef struct keyval_state {
    copy_procedure *copy;
    delete_procedure *delete;
    MPI_Aint extra_state, width;
} keyval_state;

/* A key lives on in its attributes after it is freed, so its state stays. */
void *hwm_keyval_state(hwm_procedure *copy, hwm_procedure *delete, MPI_Aint extra_state, hwm_attribute_width width)
{
    keyval_state state = {(copy_procedure *)copy, (delete_procedure *)delete, extra_state, width};
    return hwm_intern(&state, sizeof state);
}

static bool only_duplicates(copy_procedure *copy)
{
    return copy == mpi_dup_fn_ || copy == mpi_comm_dup_fn_ || copy == mpi_type_dup_fn_ || copy == mpi_win_dup_fn_;
}

static int copy_attribute(int object, int keyval, keyval_state state, void *stored, void **copy, int *flag)
{
    MPI_Aint in = hwm_attribute_value(keyval, stored), out = 0;
    if (only_duplicates(state.copy)) {
        *copy = is_from_fortran(stored) ? hwm_attribute_create(in) : stored;
        *flag = true;
        return MPI_SUCCESS;
    }
    int error = MPI_SUCCESS;
    *flag = false;
    state.copy(&object, &keyval, &state.extra_state, &in, &out, flag, &error);
    if (!error && *flag) *copy = hwm_attribute_create(state.width == HWM_DEFAULT_INTEGERS ? (int)out : out);
    return error;
}

static int delete_attribute(int object, int keyval, keyval_state state, void *stored)
{
    MPI_Aint value = hwm_attribute_value(keyval, stored);
    int error = MPI_SUCCESS;
    state.delete(&object, &keyval, &value, &state.extra_state, &error);
    if (!error) hwm_attribute_release(stored);
    return error;
}

#define CALLBACKS(kind, handle_type)                                                                          \
    int hwm_MPI_##kind##_copy_attr_function(handle_type object, int keyval, void *state, void *in, void *out, \
                                            int *flag)                                                        \
    {                                                                                                         \
        return copy_attribute(PMPI_##kind##_toint(object), keyval, *(keyval_state *)state, in, out, flag);    \
    }                                                                                                         \
    int hwm_MPI_##kind##_delete_attr_function(handle_type object, int keyval, void *stored, void *state)      \
    {                                                                                                         \
        return delete_attribute(PMPI_##kind##_toint(object), keyval, *(keyval_state *)state, stored);         \
    }

CALLBACKS(Comm, MPI_Comm)
CALLBACKS(Type, MPI_Datatype)
CALLBACKS(Win, MPI_Win)
