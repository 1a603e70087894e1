#include "output/scope.h"

#include <stdio.h>
#include <stdlib.h>

static herr_t note_innermost(unsigned depth, const H5E_error2_t *error, void *context)
{
    hwi_scope *scope = context;
    if (depth == 0 && error->desc) snprintf(scope->reason, sizeof scope->reason, "%s", error->desc);
    return 0;
}

static herr_t note_failure(hid_t stack, void *context)
{
    hwi_scope *scope = context;
    if (!scope->failed) H5Ewalk2(stack, H5E_WALK_UPWARD, note_innermost, scope);
    scope->failed = true;
    return 0;
}

void hwi_scope_enter(hwi_scope *scope)
{
    *scope = (hwi_scope){.reason = "HDF5 gives no reason"};
    H5Eget_auto2(H5E_DEFAULT, &scope->host_printer, &scope->host_context);
    H5Eset_auto2(H5E_DEFAULT, note_failure, scope);
}

void hwi_scope_leave(hwi_scope *scope)
{
    hwi_scope_release(scope, 0);
    H5Eset_auto2(H5E_DEFAULT, scope->host_printer, scope->host_context);
}

hid_t hwi_scope_keep(hwi_scope *scope, hid_t handle)
{
    if (scope->count == sizeof scope->handles / sizeof *scope->handles) abort(); /* a loop lacks its release */
    if (handle >= 0) scope->handles[scope->count++] = handle;
    return handle;
}

void hwi_scope_release(hwi_scope *scope, int mark)
{
    while (scope->count > mark) H5Idec_ref(scope->handles[--scope->count]);
}

hid_t hwi_scope_file_access(hwi_scope *scope)
{
    const hid_t access = hwi_scope_keep(scope, H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
    H5Pset_file_locking(access, false, true);
#endif
    return access;
}

hid_t hwi_scope_open_file(hwi_scope *scope, const char *path)
{
    return hwi_scope_keep(scope, H5Fopen(path, H5F_ACC_RDONLY, hwi_scope_file_access(scope)));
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
