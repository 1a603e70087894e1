/* MPI-IO: views, positions in them, and data representations. */
#include "api/communicator.h"
#include "api/file_call.h"
#include "object/type_contents.h"

static hwm_datatype *arg_committed(hwm_call *call, const char *name, MPI_Datatype handle)
{
    hwm_datatype *type = hwm_arg_object(call, name, handle, HWM_KIND_DATATYPE);
    HWM_REQUIRE(call, type->committed, MPI_ERR_TYPE, "%s is not committed; call MPI_Type_commit first", name);
    return type;
}

static const hwm_datarep *arg_datarep(hwm_call *call, const char *name)
{
    const hwm_datarep *datarep = hwm_arg_pointer(call, "datarep", name) ? hwm_datarep_find(name) : NULL;
    HWM_REQUIRE(call, datarep, MPI_ERR_UNSUPPORTED_DATAREP,
                "datarep = \"%s\" is not \"native\", \"internal\", \"external32\" or a registered name", name);
    return datarep;
}

int PMPI_File_set_view(MPI_File fh, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype, const char *datarep,
                       MPI_Info info)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    hwm_file *file = hwm_arg_file(&call, fh);
    if (disp != MPI_DISPLACEMENT_CURRENT) hwm_arg_offset(&call, "disp", disp);
    HWM_REQUIRE(&call, (disp == MPI_DISPLACEMENT_CURRENT) == !!(file->amode & MPI_MODE_SEQUENTIAL), MPI_ERR_ARG,
                "disp = %lld, but it must be MPI_DISPLACEMENT_CURRENT (-1) exactly if the file was opened with "
                "MPI_MODE_SEQUENTIAL",
                (long long)disp);
    hwm_datatype *unit = arg_committed(&call, "etype", etype), *pattern = arg_committed(&call, "filetype", filetype);
    const hwm_datarep *representation = arg_datarep(&call, datarep);
    const hwm_info *hints = hwm_arg_hints(&call, info);
    hwm_view view = {0};
    if (!call.error) call.error = hwm_view_init(&view, disp, unit, pattern, representation, file->descriptor.writable);
    if (hwm_joins_file(&call, file)) call.error = hwm_file_set_view(file, call.error, &view, hints);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_set_view);

/* The program frees a derived type that it is given. */
static MPI_Datatype hand_out(hwm_datatype *type)
{
    MPI_Datatype handle = type->object.handle;
    if (!type->predefined) hwm_datatype_create(hwm_type_contents_create(MPI_COMBINER_DUP, NULL, 0, &handle, 1), &type);
    return type->object.handle;
}

int PMPI_File_get_view(MPI_File fh, MPI_Offset *disp, MPI_Datatype *etype, MPI_Datatype *filetype, char *datarep)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    const hwm_file *file = hwm_arg_file(&call, fh);
    hwm_arg_pointer(&call, "disp", disp);
    hwm_arg_pointer(&call, "etype", etype);
    hwm_arg_pointer(&call, "filetype", filetype);
    if (!hwm_arg_pointer(&call, "datarep", datarep)) return hwm_leave(&call, call.error);
    *disp = file->view.displacement;
    *etype = hand_out(file->view.etype);
    *filetype = hand_out(file->view.filetype);
    memcpy(datarep, file->view.datarep->name, strlen(file->view.datarep->name) + 1);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_get_view);

static void arg_seek(hwm_call *call, const hwm_file *file, int whence)
{
    hwm_require_seekable(call, file);
    HWM_REQUIRE(call, whence == MPI_SEEK_SET || whence == MPI_SEEK_CUR || whence == MPI_SEEK_END, MPI_ERR_ARG,
                "whence = %d is not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END", whence);
}

int PMPI_File_seek(MPI_File fh, MPI_Offset offset, int whence)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    hwm_file *file = hwm_arg_file(&call, fh);
    arg_seek(&call, file, whence);
    return hwm_leave(&call, call.error ? call.error : hwm_file_seek(file, offset, whence));
}
HWM_ALIAS(File_seek);

int PMPI_File_seek_shared(MPI_File fh, MPI_Offset offset, int whence)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    hwm_file *file = hwm_arg_file(&call, fh);
    arg_seek(&call, file, whence);
    if (hwm_joins_file(&call, file)) call.error = hwm_file_seek_shared(file, call.error, offset, whence);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_seek_shared);

int PMPI_File_get_position(MPI_File fh, MPI_Offset *offset)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    const hwm_file *file = hwm_arg_file(&call, fh);
    hwm_require_seekable(&call, file);
    if (hwm_arg_pointer(&call, "offset", offset)) *offset = file->position;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_get_position);

int PMPI_File_get_position_shared(MPI_File fh, MPI_Offset *offset)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    hwm_file *file = hwm_arg_file(&call, fh);
    if (hwm_arg_pointer(&call, "offset", offset)) *offset = hwm_shared_pointer_add(&file->shared, 0);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_get_position_shared);

int PMPI_File_get_byte_offset(MPI_File fh, MPI_Offset offset, MPI_Offset *disp)
{
    hwm_call call = hwm_enter_without_file(HWM_HERE);
    const hwm_file *file = hwm_arg_file(&call, fh);
    hwm_arg_offset(&call, "offset", offset);
    if (hwm_arg_pointer(&call, "disp", disp)) call.error = hwm_view_byte_offset(&file->view, offset, disp);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(File_get_byte_offset);

static int get_type_extent(hwm_site site, MPI_File fh, MPI_Datatype datatype, MPI_Count *extent)
{
    hwm_call call = hwm_enter_without_file(site);
    const hwm_file *file = hwm_arg_file(&call, fh);
    hwm_datatype *type = hwm_arg_object(&call, "datatype", datatype, HWM_KIND_DATATYPE), *stored = NULL;
    if (hwm_arg_pointer(&call, "extent", extent))
        call.error = hwm_datarep_stored_type(file->view.datarep, type, &stored);
    if (stored) {
        *extent = stored->extent;
        hwm_datatype_release(stored);
    }
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_File_get_type_extent(MPI_File fh, MPI_Datatype datatype, MPI_Aint *extent)
{
    return get_type_extent(HWM_HERE, fh, datatype, extent);
}
HWM_ALIAS(File_get_type_extent);

int PMPI_File_get_type_extent_c(MPI_File fh, MPI_Datatype datatype, MPI_Count *extent)
{
    return get_type_extent(HWM_HERE, fh, datatype, extent);
}
HWM_ALIAS(File_get_type_extent_c);

static int register_datarep(hwm_site site, const char *name, hwm_conversion read, hwm_conversion write,
                            MPI_Datarep_extent_function *extent, void *extra_state)
{
    hwm_call call = hwm_enter_without_file(site);
    hwm_datarep datarep = {
        .kind = HWM_USER_DATAREP, .read = read, .write = write, .extent = extent, .extra_state = extra_state};
    hwm_arg_pointer(&call, "datarep", name);
    HWM_REQUIRE(&call, *name && strlen(name) < sizeof datarep.name, MPI_ERR_ARG,
                "datarep has %zu characters, not 1 to %zu", strlen(name), sizeof datarep.name - 1);
    HWM_REQUIRE(&call, extent, MPI_ERR_ARG, "dtype_file_extent_fn is NULL");
    if (call.error) return hwm_leave(&call, call.error);
    memcpy(datarep.name, name, strlen(name) + 1);
    return hwm_leave(&call, hwm_datarep_register(&datarep));
}

int PMPI_Register_datarep(const char *datarep, MPI_Datarep_conversion_function *read_conversion_fn,
                          MPI_Datarep_conversion_function *write_conversion_fn,
                          MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state)
{
    return register_datarep(HWM_HERE, datarep, (hwm_conversion){.function = read_conversion_fn},
                            (hwm_conversion){.function = write_conversion_fn}, dtype_file_extent_fn, extra_state);
}
HWM_ALIAS(Register_datarep);

int PMPI_Register_datarep_c(const char *datarep, MPI_Datarep_conversion_function_c *read_conversion_fn,
                            MPI_Datarep_conversion_function_c *write_conversion_fn,
                            MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state)
{
    return register_datarep(HWM_HERE, datarep, (hwm_conversion){.large_function = read_conversion_fn},
                            (hwm_conversion){.large_function = write_conversion_fn}, dtype_file_extent_fn, extra_state);
}
HWM_ALIAS(Register_datarep_c);
