/* MPI-IO: opening and closing files, and their sizes, hints and consistency. */
#include "api/communicator.h"
#include "api/file_call.h"

static void arg_amode(hwm_call *call, int amode)
{
    const int directions = MPI_MODE_RDONLY | MPI_MODE_RDWR | MPI_MODE_WRONLY;
    const int others = MPI_MODE_APPEND | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_EXCL |
                       MPI_MODE_SEQUENTIAL | MPI_MODE_UNIQUE_OPEN;
    HWM_REQUIRE(call, !(amode & ~(directions | others)), MPI_ERR_AMODE,
                "amode = %d has bits that are no mode of a file", amode);
    HWM_REQUIRE(call, __builtin_popcount(amode & directions) == 1, MPI_ERR_AMODE,
                "amode needs exactly one of MPI_MODE_RDONLY, MPI_MODE_RDWR and MPI_MODE_WRONLY");
    HWM_REQUIRE(call, !(amode & MPI_MODE_RDONLY && amode & (MPI_MODE_CREATE | MPI_MODE_EXCL)), MPI_ERR_AMODE,
                "MPI_MODE_RDONLY cannot be combined with MPI_MODE_CREATE or MPI_MODE_EXCL");
    HWM_REQUIRE(call, !(amode & MPI_MODE_RDWR && amode & MPI_MODE_SEQUENTIAL), MPI_ERR_AMODE,
                "MPI_MODE_RDWR cannot be combined with MPI_MODE_SEQUENTIAL");
}

static void arg_filename(hwm_call *call, const char *filename)
{
    HWM_REQUIRE(call, filename && *filename, MPI_ERR_BAD_FILE, "filename is %s", filename ? "empty" : "NULL");
}

int PMPI_File_open(MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    hwm_comm *openers = hwm_arg_object(&call, "comm", comm, HWM_KIND_COMM);
    HWM_REQUIRE(&call, !openers->is_inter, MPI_ERR_COMM, "a file cannot be opened on an inter-communicator");
    if (call.error) openers = NULL;
    arg_filename(&call, filename);
    arg_amode(&call, amode);
    const hwm_info *hints = hwm_arg_hints(&call, info);
    hwm_arg_pointer(&call, "fh", fh);
    hwm_file *file = NULL;
    if (hwm_joins(&call, openers, HWM_BLOCKING))
        call.error = hwm_file_open(openers, call.error, filename, amode, hints, call.errhandler, &file);
    if (fh) *fh = file ? file->object.handle : MPI_FILE_NULL;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_open);

/* Closing ends a split collective that is still open, and reports its error. */
static int end_split(hwm_file *file)
{
    hwm_request *split = file->split;
    if (!split) return MPI_SUCCESS;
    if (hwm_checking) hwm_check_done(split, true);
    int error = split->type->query(split, MPI_STATUS_IGNORE);
    hwm_request_release(split);
    return error;
}

int PMPI_File_close(MPI_File *fh)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    hwm_file *file = hwm_arg_pointer(&call, "fh", fh) ? hwm_arg_file(&call, *fh) : NULL;
    if (!hwm_joins_file(&call, file)) return hwm_leave(&call, call.error);
    int error = hwm_file_close(file), earlier = end_split(file);
    *fh = MPI_FILE_NULL;
    if (earlier) error = earlier;
    if (error) error = hwm_raise(call, error); /* while the handler still lives */
    hwm_file_release(file);
    hwm_leave(&call, MPI_SUCCESS);
    return error;
}
HWM_ALIAS(File_close);

int PMPI_File_delete(const char *filename, MPI_Info info)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    arg_filename(&call, filename);
    hwm_arg_hints(&call, info);
    return hwm_leave(&call, call.error ? call.error : hwm_file_remove(filename));
}
HWM_ALIAS(File_delete);

static int change_size(hwm_site site, MPI_File fh, MPI_Offset size, int (*change)(hwm_file *, int, int64_t))
{
    hwm_call call = hwm_enter_without_file(site);
    hwm_file *file = hwm_arg_file(&call, fh);
    hwm_arg_offset(&call, "size", size);
    hwm_require_seekable(&call, file);
    if (!call.error) call.error = hwm_file_require_access(file, true);
    if (hwm_joins_file(&call, file)) call.error = change(file, call.error, size);
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_File_set_size(MPI_File fh, MPI_Offset size)
{
    return change_size(HWM_HERE, fh, size, hwm_file_resize);
}
HWM_ALIAS(File_set_size);

int PMPI_File_preallocate(MPI_File fh, MPI_Offset size)
{
    return change_size(HWM_HERE, fh, size, hwm_file_preallocate);
}
HWM_ALIAS(File_preallocate);

int PMPI_File_get_size(MPI_File fh, MPI_Offset *size)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    const hwm_file *file = hwm_arg_file(&call, fh);
    if (hwm_arg_pointer(&call, "size", size)) call.error = hwm_descriptor_size(&file->descriptor, size);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_get_size);

int PMPI_File_get_group(MPI_File fh, MPI_Group *group)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    const hwm_file *file = hwm_arg_file(&call, fh);
    if (hwm_arg_pointer(&call, "group", group)) *group = hwm_group_get_handle(file->comm->group);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_get_group);

int PMPI_File_get_amode(MPI_File fh, int *amode)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    const hwm_file *file = hwm_arg_file(&call, fh);
    if (hwm_arg_pointer(&call, "amode", amode)) *amode = file->amode;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_get_amode);

int PMPI_File_set_info(MPI_File fh, MPI_Info info)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    hwm_file *file = hwm_arg_file(&call, fh);
    const hwm_info *hints = hwm_arg_hints(&call, info);
    if (hwm_joins_file(&call, file)) call.error = hwm_file_set_hints(file, call.error, hints);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_set_info);

int PMPI_File_get_info(MPI_File fh, MPI_Info *info_used)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    const hwm_file *file = hwm_arg_file(&call, fh);
    if (!hwm_arg_pointer(&call, "info_used", info_used)) return hwm_leave(&call, call.error);
    hwm_info *info = hwm_info_copy(NULL);
    hwm_settings_describe(&file->settings, info);
    if (strlen(file->descriptor.name) < MPI_MAX_INFO_VAL) hwm_info_set(info, "filename", file->descriptor.name);
    hwm_info_describe_memory_kinds(info);
    *info_used = info->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_get_info);

int PMPI_File_set_atomicity(MPI_File fh, int flag)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    hwm_file *file = hwm_arg_file(&call, fh);
    return hwm_leave(&call, hwm_joins_file(&call, file) ? hwm_file_set_atomicity(file, flag) : call.error);
}
HWM_ALIAS(File_set_atomicity);

int PMPI_File_get_atomicity(MPI_File fh, int *flag)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    const hwm_file *file = hwm_arg_file(&call, fh);
    if (hwm_arg_pointer(&call, "flag", flag)) *flag = file->atomic;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_get_atomicity);

int PMPI_File_sync(MPI_File fh)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    hwm_file *file = hwm_arg_file(&call, fh);
    return hwm_leave(&call, hwm_joins_file(&call, file) ? hwm_file_sync(file) : call.error);
}
HWM_ALIAS(File_sync);
