/** HDF5 output and input: one file whatever the rank count, which h5py, xarray and ParaView open.
 *
 *  Create an output, add what it will hold, begin, write, finish. Until it is finished the file is PATH.part, and a
 *  kill at any moment damages no finished frame. All ranks write it, so all must see it.
 *  Unless a call says otherwise, it is collective and all ranks give the same arguments, pieces aside.
 *  Strings are copied. */
#ifndef HALOWAVE_OUTPUT_H
#define HALOWAVE_OUTPUT_H

#include <halowave/field.h>

typedef struct hw_output hw_output;

/** Names that the halowave program and the reader give a meaning: the attribute that names the solver, the group of
 *  the series that are probes, and the group of the log whose first column, "time", makes it their history. */
#define HW_SOLVER_ATTRIBUTE "solver"
#define HW_PROBES_GROUP "probes"
#define HW_HISTORY_GROUP "history"

/** The files that writing an output may make, replace or remove. */
typedef enum hw_output_file {
    HW_FILE_FINISHED = 0,
    HW_FILE_PART = 1,
    HW_FILE_CHECKPOINT = 2,
    HW_FILE_TEMPORARY = 3,
    HW_FILE_LOCK = 4,
    HW_FILE_KINDS = 5
} hw_output_file;

/** The name of one of them, for free(); NULL if memory runs out. Those of a symbolic link are beside its target. Local.
 */
HW_API char *hw_output_file_path(const char *path, hw_output_file which);

enum {
    HW_OUTPUT_REPLACE = 1, /**< An earlier output may be replaced. A finished one stays until the new one is. */
    HW_OUTPUT_RESUME = 2   /**< An earlier output is to be continued, by hw_output_restore. */
};

typedef struct hw_output_desc {
    size_t size;
    const char *path;
    int64_t flags;
    const char *run_file; /**< The text of the attribute of that name: how to make this output again. */

    /** The axes /x [/y [/z]], whose values are the cell centres, as in hw_grid_desc. Whatever is 0 here comes from the
     *  grid of the first field, if there is one. Failing that, a spacing of 0 means 1. */
    int64_t dimensions;
    hw_index cells[3];
    double origin[3], spacing[3];

    /** For restarts, and optional. `identity` is lines of "key = value" that a resumed run must share. `state` is plain
     *  data that becomes a value of bytes named "state": see hw_output_add_value, which can also name its parts. */
    const char *identity;
    void *state;
    size_t state_bytes;

    /** Optional: what messages call HW_OUTPUT_REPLACE and HW_OUTPUT_RESUME, such as a program's "--force". */
    const char *replace_option, *resume_option;

    /** Optional, for a graded axis: the rising coordinates of its faces, one more than it has cells. /x then holds
     * their midpoints, and /x_faces the faces. They are copied here, or with the first field if that brings the cells.
     */
    const double *faces[3];
} hw_output_desc;

/** Lock the path against other runs. Nothing on disk is replaced yet.
 *
 *  Fails with HW_ERR_ARGUMENT if an output, a checkpoint or an unfinished output that has made progress is there and
 *  the flags allow neither replacing nor resuming it, and always if the path names a file of another unfinished run.
 *  Fails with HW_ERR_IO if the folder is unwritable or another run holds the path. */
HW_API hw_status hw_output_create(MPI_Comm comm, const hw_output_desc *desc, hw_output **output);

/** Release the path. An unfinished file stays as PATH.part, unless it holds no more than a starting state. */
HW_API void hw_output_destroy(hw_output *output);

/* What the file holds; all of this comes before hw_output_begin. A name such as "probes/middle" makes its groups. */

/** A text attribute of the root group. */
HW_API hw_status hw_output_add_attribute(hw_output *output, const char *name, const char *text);

/** /NAME (time, [z,] [y,] x), from the field's name. The field must outlive its last frame, and have the axes' shape.
 */
HW_API hw_status hw_output_add_field(hw_output *output, hw_field *field);

/** Likewise, for a field that is only shown, such as a flux. It is in frames but not in checkpoints, and is never
 *  restored. A resumed run may add or drop it: the frames that lack it are NaN, or 0 for an integer type. */
HW_API hw_status hw_output_add_derived_field(hw_output *output, hw_field *field);

/** /NAME (time): one double a frame. */
HW_API hw_status hw_output_add_series(hw_output *output, const char *name);

typedef struct hw_dataset {
    size_t size;
    const char *name;
    int64_t type;        /**< An hw_type. */
    int64_t is_unsigned; /**< Non-zero stores an integer type as unsigned. */
    int64_t dimensions;  /**< From 0, a scalar, to 3. */
    hw_index cells[3];   /**< Fastest axis first, so {columns, rows} is (rows, columns) in the file. */
} hw_dataset;

/** A dataset outside time, of zeros until written. One of the axes' shape is labelled with them. */
HW_API hw_status hw_output_add_dataset(hw_output *output, const hw_dataset *dataset);

/** A text attribute, such as "units" or "long_name", of something that has been added, of an axis, or of "time".
 *  It replaces an earlier one of that name. */
HW_API hw_status hw_output_add_text(hw_output *output, const char *dataset, const char *attribute, const char *text);

enum { HW_VALUE_SUM = 100 /**< A type for hw_value: an hw_sum, kept exactly. */ };

enum {
    HW_VALUE_OPTIONAL = 1, /**< A restart point may lack it. It then keeps what it held before hw_output_restore. */
    HW_VALUE_WAS_RAW = 2   /**< Where a restart point has a raw "state" instead, it is `raw_offset` bytes into that. */
};

typedef struct hw_value {
    size_t size;
    const char *name; /**< Up to 100 bytes, with no _ first. */
    int64_t type;     /**< An hw_type, or HW_VALUE_SUM. */
    hw_index count;   /**< 0 means 1. */
    void *data; /**< The same on all ranks. Not copied: it is read at each restart point and filled by a restore. */
    int64_t flags;
    size_t raw_offset;
} hw_value;

/** Something that the solver needs beyond its fields, such as the step number: it is saved with each frame and
 *  checkpoint, and restored by name. An output takes 256 values, of 1 GiB in all.
 *
 *  A frame or checkpoint fails with HW_ERR_ARGUMENT if the ranks' values differ. So does hw_output_restore if a value
 *  is missing or has another type or count; it drops those that were not added. A raw state is hw_output_desc.state,
 *  the only kind that release 0.1.0 had. The values that are taken from one must reach its end. */
HW_API hw_status hw_output_add_value(hw_output *output, const hw_value *value);

/* Writing */

/** Create PATH.part, with disk space for all datasets and for `frames` frames, which may be 0.
 *
 *  Restored frames count among them. A restored output is copied first, unless it has this run file and size.
 *  With an identity, it fails with HW_ERR_IO unless the disk also has room for a checkpoint and its successor. */
HW_API hw_status hw_output_begin(hw_output *output, hw_index frames);

/** Write the next frame: the fields as they are now, and one value for each series, in the order they were added. */
HW_API hw_status hw_output_write_frame(hw_output *output, double time, const double *series);

/** Part of a dataset, in memory. */
typedef struct hw_piece {
    hw_box box;         /**< Spans [0, 1) along the axes that the dataset lacks. May be empty. */
    const void *data;   /**< The cell at box.lo, of the dataset's type. */
    hw_index stride[3]; /**< In cells, with stride[0] ignored. All zeros mean packed. */
} hw_piece;

/** Write `count` pieces of a dataset from this rank, which may be none. No two pieces of one call may overlap.
 *
 *  Call it as often as you like, say once for each band of rows. It is fastest when the pieces together fill a box. */
HW_API hw_status hw_output_write(hw_output *output, const char *name, const hw_piece *pieces, hw_index count);

/** Flush PATH.part to the disk, rename it to PATH, and only then remove the checkpoint.
 *
 *  If there are fewer frames than were reserved, or a log to settle or trim, the file is first copied to fit. */
HW_API hw_status hw_output_finish(hw_output *output);

/* Restarts. Every frame is a point to restart from, and so is the latest checkpoint. See also halowave/stop.h. */

/** Save the fields and the values in PATH.checkpoint, and flush what has been written to the disk.
 *
 *  The previous checkpoint stays usable until this one is complete. */
HW_API hw_status hw_output_checkpoint(hw_output *output);

/** Load the fields and the values from the latest restart point of PATH.part, or else from the end of PATH.
 *
 *  Call it just before hw_output_begin, on any rank count. `frames` becomes the number of frames up to that point, or
 *  -1, with nothing changed, if there is nothing to resume or the flags lack HW_OUTPUT_RESUME. Datasets keep what they
 *  held at that point. All that is kept is read and verified. Frames since the checkpoint are given up from the first
 *  damaged one on; other damage fails with HW_ERR_IO. Another identity, or other fields, fail with HW_ERR_ARGUMENT and
 *  name the difference. */
HW_API hw_status hw_output_restore(hw_output *output, hw_index *frames);

/** The run_file of the output that was restored, valid until hw_output_destroy; NULL if none was. Local, for rank 0. */
HW_API const char *hw_output_restored_run_file(const hw_output *output);

/** Read a series, or "time", in `count` of the restored frames from `first` on. A series that the restored output lacks
 *  is NaN. Local, for rank 0, between hw_output_restore and hw_output_begin. */
HW_API hw_status hw_output_restored_series(hw_output *output, const char *name, hw_index first, hw_index count,
                                           double *values);

/** Likewise, make a series NaN in the restored frames, because it has come to mean something else. */
HW_API hw_status hw_output_forget_series(hw_output *output, const char *name);

/** Likewise, read `count` cells of a dataset from number `first` on, counting along the fastest axis first. */
HW_API hw_status hw_output_restored_dataset(hw_output *output, const char *name, hw_index first, hw_index count,
                                            void *cells);

/** Likewise, read a value as it was saved with a restored frame. */
HW_API hw_status hw_output_restored_value(hw_output *output, const char *name, hw_index frame, void *data);

/* A log is a table that fills row by row at a pace of its own, such as a row for each step. An output has one at most.
 * It is rank 0's: the other ranks' arguments are ignored. A restart point includes the rows appended before it. */

/** The points of a wide column, such as a line of receivers. That is a dataset /NAME (rows, count), whose second
 *  dimension scale, /NAME_position, runs evenly from `first` to `last`. A `count` of 0 makes a plain column. */
typedef struct hw_log_points {
    hw_index count;
    double first, last;
} hw_log_points;

#define HW_POSITION_SUFFIX "_position"

typedef struct hw_log {
    size_t size;
    const char *const *names; /**< Each column is a dataset /NAME (rows). The first is the others' dimension scale. */
    hw_index columns, rows;   /**< Both may be 0. A row is NaN until it is filled. */

    /** The rows that are filled from the start, one after another. Not copied before hw_output_begin. */
    const double *values;
    hw_index filled;

    /** Optional, and like hw_output_desc.state, except that a resumed run may give it another size. */
    const void *state;
    size_t state_bytes;

    /** Optional, for a log of unknown length, whose `rows` are only room. hw_output_finish calls it to set `values`,
     *  `filled` and, if it likes, a state that is no longer. The output is then copied, and has just those rows. */
    void (*settle)(void *context, struct hw_log *log);
    void *context;

    /** Optional, one for each column. The first is plain. A row has `count` values for each wide column, in its place.
     */
    const hw_log_points *points;

    /** Non-zero for a log of unknown length that keeps all its rows, and has no `settle`. When `rows` are full, the
     *  output is copied with at least twice the room. hw_output_finish copies it to just the filled rows. */
    int64_t grows;
} hw_log;

/** Call it after hw_output_restore, if that is called, and before hw_output_begin.
 *
 *  A resumed run goes on with its log by giving what hw_output_restored_log gave. It may also give any other log, and
 *  the output is then copied: all restart points up to here take on that log's filled rows and its state. */
HW_API hw_status hw_output_add_log(hw_output *output, const hw_log *log);

/** Fill the log's next row. Local. A failure, such as a row too many, fails the next frame, checkpoint or finish. */
HW_API void hw_output_append(hw_output *output, const double *row);

/** The log as it stood at the restart point, valid until hw_output_begin; NULL if there was none. Local, for rank 0. */
HW_API const hw_log *hw_output_restored_log(const hw_output *output);

/* Input */

/** Fill a field from a dataset in any HDF5 or netCDF-4 file, which every rank must be able to see.
 *
 *  Takes any integer, floating, boolean or enumerated type, and any layout. Axes come in the order and direction that
 *  their names, attributes and coordinates give, and otherwise as ([z,] [y,] x), rising. Those of length 1 are ignored.
 *  From an output of this library it takes the last finished frame. Packed and unsigned values are unpacked, and those
 *  that the file marks as missing become NaN. Values are checked only against the field's type: see hw_field_summarise.
 *  Fails with HW_ERR_ARGUMENT, saying what the file does hold, if the dataset is missing, has another shape, a time
 *  axis or unsorted coordinates, or has parts that were never written. So does a value that the field's type cannot
 * hold: for an integer type, one that is missing, out of range or not whole.
 *
 *  With a NULL `dataset` the file is a NumPy .npy array, of shape ([z,] [y,] x), or a grey or palette TIFF, whose top
 * row is the highest y and whose first page is the lowest z. Its contents tell which, not its name. */
HW_API hw_status hw_field_read(hw_field *field, const char *path, const char *dataset);

typedef struct hw_map_desc {
    size_t size;
    const char *path, *dataset;
    double origin[3], spacing[3]; /**< Of the field's cells. Whatever is 0 comes from its grid, if that gives it. */
    const double *faces[3];       /**< Optional, for a graded axis: as in hw_output_desc, and in place of those two. */
} hw_map_desc;

/** hw_field_read, which also fails if the dataset's coordinates contradict the cells' places.
 *
 *  They do if no unit and offset would make them fit. An output's must fit as they are. */
HW_API hw_status hw_field_read_map(hw_field *field, const hw_map_desc *desc);

/** A checksum of a field's cells, the same on any ranks: a way to put a map's content into an identity. */
HW_API hw_status hw_field_checksum(hw_field *field, uint64_t *checksum);

#endif
