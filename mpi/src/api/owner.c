#include "api/owner.h"

#include "api/file_call.h"
#include "api/window_call.h"
#include "boot/boot.h"

#include <limits.h>

hwm_owner hwm_enter_owner(hwm_site site, void *handle, hwm_kind kind)
{
    if (kind == HWM_KIND_COMM) {
        hwm_call call = hwm_enter(site, handle);
        if (call.error) return (hwm_owner){.call = call};
        return (hwm_owner){call, &call.comm->object, &call.comm->attributes, &call.comm->errhandler};
    }
    hwm_call call = hwm_enter_plain(site);
    if (kind == HWM_KIND_WIN) {
        hwm_win *window = hwm_arg_window(&call, handle);
        if (!window) return (hwm_owner){.call = call};
        return (hwm_owner){call, &window->object, &window->attributes, &window->errhandler};
    }
    hwm_datatype *type = hwm_arg_object(&call, "datatype", handle, kind);
    return type ? (hwm_owner){call, &type->object, &type->attributes, NULL} : (hwm_owner){.call = call};
}

hwm_owner hwm_enter_file(hwm_site site, MPI_File file)
{
    static hwm_object no_file = {.handle = MPI_FILE_NULL};
    static hwm_errhandler *handler = &hwm_errors_return;
    hwm_call call = hwm_enter_plain(site);
    if (!call.error) hwm_call_set_errhandler(&call, &no_file, handler);
    hwm_file *opened = file == MPI_FILE_NULL ? NULL : hwm_arg_file(&call, file);
    if (opened) return (hwm_owner){call, &opened->object, NULL, &opened->comm->errhandler};
    return (hwm_owner){call, &no_file, NULL, &handler};
}

static const int *communicator_constant(int key)
{
    static const int largest_tag = INT_MAX, host = MPI_PROC_NULL, io = MPI_ANY_SOURCE, truth[] = {0, 1};
    switch (key) {
    case MPI_TAG_UB: return &largest_tag;
    case MPI_HOST: return &host;
    case MPI_IO: return &io;
    case MPI_WTIME_IS_GLOBAL: return &truth[hwm_this_job.node_size == hwm_this_job.size];
    case MPI_APPNUM: return &hwm_this_job.application;
    case MPI_UNIVERSE_SIZE: return &hwm_this_job.size;
    case MPI_LASTUSEDCODE: return &hwm_last_used_code;
    default: return NULL;
    }
}

static bool window_attribute(const hwm_win *window, int key, void **value)
{
    switch (key) {
    case MPI_WIN_BASE: *value = window->base; return true;
    case MPI_WIN_SIZE: *value = (void *)&window->size; return true;
    case MPI_WIN_DISP_UNIT: *value = (void *)&window->disp_unit; return true;
    case MPI_WIN_CREATE_FLAVOR: *value = (void *)&window->flavor; return true;
    case MPI_WIN_MODEL: *value = (void *)&window->model; return true;
    default: return false;
    }
}

bool hwm_predefined_attribute(const hwm_object *owner, int key, void **value)
{
    if (owner->kind == HWM_KIND_WIN) return window_attribute((const hwm_win *)owner, key, value);
    const int *constant = owner->kind == HWM_KIND_COMM ? communicator_constant(key) : NULL;
    if (constant) *value = (void *)constant;
    return constant != NULL;
}
