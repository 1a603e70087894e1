/* The file calls, which fail with MPI_ERR_UNSUPPORTED_OPERATION. */
#include "api/fixed_result.h"
#include "api/owner.h"

#include <stdio.h>

static int refuse(hwm_call call)
{
    HWM_REQUIRE(&call, false, MPI_ERR_UNSUPPORTED_OPERATION,
                "halowave's MPI does not support MPI-IO: run the program on another MPI library");
    return hwm_leave(&call, call.error);
}

static __attribute__((noinline)) int refuse_file(hwm_site site)
{
    return refuse(hwm_enter_file(site, MPI_FILE_NULL).call);
}

/* Errors on files are returned by default and seldom checked, so without this warning a program could exit with 0
 * having saved nothing. */
static int refuse_to_open(hwm_site site, MPI_Comm comm)
{
    static bool warned;
    hwm_call call = hwm_enter_file(site, MPI_FILE_NULL).call;
    const hwm_comm *openers = hwm_object_find(comm, HWM_KIND_COMM);
    if (call.errhandler == &hwm_errors_return && openers && openers->rank == 0 && !warned) {
        warned = true;
        fprintf(stderr, "MPI_File_open: halowave's MPI does not support MPI-IO, so no file was opened.\n");
    }
    return refuse(call);
}

int PMPI_File_open(MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh)
{
    (void)filename, (void)amode, (void)info;
    if (fh) *fh = MPI_FILE_NULL;
    return refuse_to_open(HWM_HERE, comm);
}
HWM_ALIAS(File_open);

#define ON_FILE(name) HWM_FIXED_RESULT(name, refuse_file(site))
#define ON_FILE_WITH_LARGE_FORM(name) \
    ON_FILE(name);                    \
    ON_FILE(name##_c)

ON_FILE(File_close);
ON_FILE(File_delete);
ON_FILE(File_get_amode);
ON_FILE(File_get_atomicity);
ON_FILE(File_get_byte_offset);
ON_FILE(File_get_group);
ON_FILE(File_get_info);
ON_FILE(File_get_position);
ON_FILE(File_get_position_shared);
ON_FILE(File_get_size);
ON_FILE_WITH_LARGE_FORM(File_get_type_extent);
ON_FILE(File_get_view);
ON_FILE_WITH_LARGE_FORM(File_iread);
ON_FILE_WITH_LARGE_FORM(File_iread_all);
ON_FILE_WITH_LARGE_FORM(File_iread_at);
ON_FILE_WITH_LARGE_FORM(File_iread_at_all);
ON_FILE_WITH_LARGE_FORM(File_iread_shared);
ON_FILE_WITH_LARGE_FORM(File_iwrite);
ON_FILE_WITH_LARGE_FORM(File_iwrite_all);
ON_FILE_WITH_LARGE_FORM(File_iwrite_at);
ON_FILE_WITH_LARGE_FORM(File_iwrite_at_all);
ON_FILE_WITH_LARGE_FORM(File_iwrite_shared);
ON_FILE(File_preallocate);
ON_FILE_WITH_LARGE_FORM(File_read);
ON_FILE_WITH_LARGE_FORM(File_read_all);
ON_FILE_WITH_LARGE_FORM(File_read_all_begin);
ON_FILE(File_read_all_end);
ON_FILE_WITH_LARGE_FORM(File_read_at);
ON_FILE_WITH_LARGE_FORM(File_read_at_all);
ON_FILE_WITH_LARGE_FORM(File_read_at_all_begin);
ON_FILE(File_read_at_all_end);
ON_FILE_WITH_LARGE_FORM(File_read_ordered);
ON_FILE_WITH_LARGE_FORM(File_read_ordered_begin);
ON_FILE(File_read_ordered_end);
ON_FILE_WITH_LARGE_FORM(File_read_shared);
ON_FILE(File_seek);
ON_FILE(File_seek_shared);
ON_FILE(File_set_atomicity);
ON_FILE(File_set_info);
ON_FILE(File_set_size);
ON_FILE(File_set_view);
ON_FILE(File_sync);
ON_FILE_WITH_LARGE_FORM(File_write);
ON_FILE_WITH_LARGE_FORM(File_write_all);
ON_FILE_WITH_LARGE_FORM(File_write_all_begin);
ON_FILE(File_write_all_end);
ON_FILE_WITH_LARGE_FORM(File_write_at);
ON_FILE_WITH_LARGE_FORM(File_write_at_all);
ON_FILE_WITH_LARGE_FORM(File_write_at_all_begin);
ON_FILE(File_write_at_all_end);
ON_FILE_WITH_LARGE_FORM(File_write_ordered);
ON_FILE_WITH_LARGE_FORM(File_write_ordered_begin);
ON_FILE(File_write_ordered_end);
ON_FILE_WITH_LARGE_FORM(File_write_shared);
ON_FILE_WITH_LARGE_FORM(Register_datarep);
