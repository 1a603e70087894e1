#include "output/hdf5/context.h"

#include "output/hdf5/other_mpi.h"

#include <stdio.h>

hw_status hwi_h5_check_usable(void)
{
    int started;
    MPI_Initialized(&started);
    const char *hdf5, *mpi;
    if (started && hwi_h5_has_other_mpi(&hdf5, &mpi))
        return hw_error_set(HW_ERR_STATE,
                            "%s is a parallel HDF5 for another MPI (%s). Unload its module, or put the folder of a "
                            "serial HDF5 before it on LD_LIBRARY_PATH.",
                            hdf5, mpi);
    return hw_memory_check_process(HW_MEMORY_RESERVE / 4., "HDF5");
}

static herr_t note_innermost(unsigned depth, const H5E_error2_t *error, void *context)
{
    hwi_h5_context *h5 = context;
    if (depth == 0 && error->desc) snprintf(h5->reason, sizeof h5->reason, "%s", error->desc);
    return 0;
}

static herr_t note_failure(hid_t stack, void *context)
{
    hwi_h5_context *h5 = context;
    if (!h5->failed) H5Ewalk2(stack, H5E_WALK_UPWARD, note_innermost, h5);
    h5->failed = true;
    return 0;
}

void hwi_h5_enter(hwi_h5_context *h5)
{
    *h5 = (hwi_h5_context){.reason = "HDF5 gives no reason"};
    H5Eget_auto2(H5E_DEFAULT, &h5->host_printer, &h5->host_context);
    H5Eset_auto2(H5E_DEFAULT, note_failure, h5);
}

void hwi_h5_leave(hwi_h5_context *h5)
{
    hwi_h5_release(h5, 0);
    H5Eset_auto2(H5E_DEFAULT, h5->host_printer, h5->host_context);
}

void hwi_h5_fail(hwi_h5_context *h5, const char *reason)
{
    if (!h5->failed) snprintf(h5->reason, sizeof h5->reason, "%s", reason);
    h5->failed = true;
}

hid_t hwi_h5_keep(hwi_h5_context *h5, hid_t handle)
{
    if (handle < 0) return handle;
    if (h5->count < (int)(sizeof h5->handles / sizeof *h5->handles)) return h5->handles[h5->count++] = handle;
    H5Idec_ref(handle);
    hwi_h5_fail(h5, "too many HDF5 objects are open");
    return -1;
}

void hwi_h5_release(hwi_h5_context *h5, int mark)
{
    while (h5->count > mark) H5Idec_ref(h5->handles[--h5->count]);
}

hid_t hwi_h5_file_access(hwi_h5_context *h5)
{
    const hid_t access = hwi_h5_keep(h5, H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
    H5Pset_file_locking(access, false, true);
#endif
    return access;
}

hid_t hwi_h5_open_file(hwi_h5_context *h5, const char *path)
{
    return hwi_h5_keep(h5, H5Fopen(path, H5F_ACC_RDONLY, hwi_h5_file_access(h5)));
}

bool hwi_link_exists(hid_t place, const char *name)
{
    htri_t exists = 0;
    H5E_BEGIN_TRY
    {
        exists = H5Lexists(place, name, H5P_DEFAULT);
    }
    H5E_END_TRY
    return exists > 0;
}

hid_t hwi_native_type(hw_type type, bool is_unsigned)
{
    if (type == HW_F64 || type == HW_F32) return type == HW_F64 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
    is_unsigned |= type == HW_U8 || type == HW_U16 || type == HW_U32;
    switch (hw_type_size(type)) {
    case 1: return is_unsigned ? H5T_NATIVE_UINT8 : H5T_NATIVE_INT8;
    case 2: return is_unsigned ? H5T_NATIVE_UINT16 : H5T_NATIVE_INT16;
    case 4: return is_unsigned ? H5T_NATIVE_UINT32 : H5T_NATIVE_INT32;
    default: return is_unsigned ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64;
    }
}
