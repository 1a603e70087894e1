/* The names and marks of the format, which writing, resuming, maps and the reader share. docs/output.md describes it.
 */
#ifndef HWI_OUTPUT_FORMAT_H
#define HWI_OUTPUT_FORMAT_H

#include "output/hdf5/context.h"

#define HWI_TIME_NAME "time"
#define HWI_RESTART_GROUP "restart"
#define HWI_RECORDS_NAME HWI_RESTART_GROUP "/records"
#define HWI_DERIVED_GROUP HWI_RESTART_GROUP "/derived"
#define HWI_VTK_GROUP "VTKHDF"

static inline const char *hwi_axis_name(int axis)
{
    return (const char *[]){"x", "y", "z"}[axis];
}

static inline const char *hwi_faces_name(int axis)
{
    return (const char *[]){"x_faces", "y_faces", "z_faces"}[axis];
}

/* Attributes of the root group. */
#define HWI_FORMAT_ATTRIBUTE "format_version"
#define HWI_LIBRARY_ATTRIBUTE "halowave_version"
#define HWI_RUN_FILE_ATTRIBUTE "run_file"

enum { HWI_FORMAT_VERSION = 1 };

/* Whether this library wrote the file. */
bool hwi_format_is_output(hid_t file);

/* 0 if the file states none. */
int hwi_format_version(hid_t file);

/* Fails with HW_ERR_ARGUMENT for an output of a later format. */
hw_status hwi_format_check_version(hid_t file, const char *path);

/* How many of the `reserved` frames are finished, by the dataset of their times. */
hw_index hwi_format_finished_frames(hwi_h5_context *h5, hid_t time, hw_index reserved);

#endif
