/** Reading an output, finished or not, or any other HDF5 file.
 *
 *  All calls are local and need no MPI. Values are given as they are stored: hw_field_read also unpacks and orients
 *  them. The structs are the library's, are valid until hw_reader_close, and grow only at the end. */
#ifndef HALOWAVE_READER_H
#define HALOWAVE_READER_H

#include <halowave/output.h>

enum { HW_ARRAY_AXES = 8 };

typedef enum hw_array_role {
    HW_ARRAY_DATA = 0,
    HW_ARRAY_TIME = 1,     /**< The frames' times. */
    HW_ARRAY_AXIS = 2,     /**< The cell centres along x, y or z. */
    HW_ARRAY_HISTORY = 3,  /**< Its first axis is the history's time. That is so of the time itself. */
    HW_ARRAY_VALUE = 4,    /**< An hw_value. Sums are rounded to doubles. */
    HW_ARRAY_FACES = 5,    /**< The cells' faces along x, y or z, which only a graded output stores. */
    HW_ARRAY_POSITIONS = 6 /**< Along a line of receivers: the second coordinate of a history with two axes. */
} hw_array_role;

/** A dataset. */
typedef struct hw_array {
    const char *name;      /**< Its path, without the first slash. */
    const char *label;     /**< In a history, the probe's name; otherwise the same. */
    const char *type_name; /**< Such as "float64" or "uint8"; "other" unless it is numeric. */
    int64_t role;          /**< An hw_array_role. */
    int64_t is_numeric;    /**< Of real numbers, and with at most HW_ARRAY_AXES axes. No other can be read. */
    int64_t is_integer;
    int64_t type;    /**< The hw_type of its values, or 0 if there is none, as for uint64. */
    int64_t in_time; /**< Its first axis is the frames. */
    int64_t dimensions;
    hw_index shape[HW_ARRAY_AXES]; /**< Slowest axis first. Of frames or samples, it counts the finished ones. */
    hw_index reserved;             /**< shape[0], with the unfinished ones. */
    const struct hw_array *coordinates[HW_ARRAY_AXES]; /**< Along each axis; NULL where it has none. */
    double spacing;                                    /**< Of an HW_ARRAY_AXIS, if the file states it; otherwise 0. */
    const struct hw_array *faces; /**< Of an HW_ARRAY_AXIS, if the file stores them; otherwise NULL. */
} hw_array;

typedef struct hw_reader {
    const char *path;
    int64_t kind;                                    /**< An hw_output_file, by the path's ending. */
    int64_t has_checkpoint;                          /**< It is a HW_FILE_PART, and a checkpoint lies beside it. */
    int64_t format_version;                          /**< 0 if it has none. */
    const char *library_version, *solver, *run_file; /**< NULL if it has none. */

    const hw_array *const *arrays; /**< By name. */
    hw_index array_count;
    const hw_array *time, *history_time; /**< NULL if it has none. */
    hw_index frames, reserved_frames;    /**< Finished, and all. A checkpoint has one, whose time means nothing. */
    hw_index samples; /**< Of the history: up to the first time that is not finite or does not rise. */

    /** What was saved with the last finished frame, or with a checkpoint. Not verified. Release 0.1.0 named none. */
    const hw_array *const *values;
    hw_index value_count;
} hw_reader;

/** Fails with HW_ERR_ARGUMENT if the file is missing, damaged, not HDF5 or an output of a later format. */
HW_API hw_status hw_reader_open(const char *path, hw_reader **reader);
HW_API void hw_reader_close(hw_reader *reader);

/** One of the `arrays`, or NULL. The name may start with a slash. */
HW_API const hw_array *hw_reader_find(const hw_reader *reader, const char *name);

/** An attribute of the root group, text or integer, as a string for free(); NULL if there is none. */
HW_API char *hw_reader_attribute(const hw_reader *reader, const char *name);

/** Likewise, of an array: "units" or "long_name", say. */
HW_API char *hw_array_attribute(const hw_array *array, const char *name);

/** The faces of the cells along axis 0, 1 or 2: one more than /x, /y or /z has values.
 *
 *  Those that the file does not store follow from its spacing, or lie halfway between the centres. A lone cell of
 *  unknown width is taken to start at 0. Fails with HW_ERR_ARGUMENT if the file has no such axis. */
HW_API hw_status hw_reader_faces(const hw_reader *reader, int axis, double *faces);

/** A box of an array, slowest axis first. */
typedef struct hw_slab {
    hw_index start[HW_ARRAY_AXES], count[HW_ARRAY_AXES];
} hw_slab;

/** All that is finished. */
HW_API hw_slab hw_array_whole(const hw_array *array);

/** The number of values in a slab. Here and below, a NULL slab is the whole array. */
HW_API hw_index hw_array_count(const hw_array *array, const hw_slab *slab);

enum { HW_LONG_DOUBLE = 101 /**< A type to read as, which holds every double and 64-bit integer. */ };

/** Read a slab in row-major order, as an hw_type or HW_LONG_DOUBLE. A value beyond that type's range is clamped.
 *
 *  Fails with HW_ERR_ARGUMENT if the array is NULL, the slab goes beyond what is reserved, or the data is damaged or
 *  cannot be unpacked. */
HW_API hw_status hw_array_read(const hw_array *array, const hw_slab *slab, int64_t type, void *values);

/** One value of an array with one axis, or of a scalar; NaN if it cannot be read. */
HW_API double hw_array_value(const hw_array *array, hw_index index);

enum { HW_ARRAY_BLOCK = 1 << 16 };

/** Step `block`, which starts as zeros, through `slab` in row-major order, by HW_ARRAY_BLOCK values at most.
 *  Returns 0 past the end. */
HW_API int hw_array_next_block(const hw_array *array, const hw_slab *slab, hw_slab *block);

/** Of the finite values; `others` counts the rest. Without any, `min` is infinity and `max` its negative. */
typedef struct hw_array_summary {
    double min, max, mean, least_positive;
    hw_index others;
} hw_array_summary;

/** Reads a block at a time. */
HW_API hw_status hw_array_summarise(const hw_array *array, const hw_slab *slab, hw_array_summary *summary);

/** Whether reading `dataset` of the file `path` reads the file `other`: directly, or through an external link, a
 * virtual layout or external storage. Ask before you overwrite `other`. A dataset that cannot be opened reads nothing,
 * and a NULL one only `path`.
 */
HW_API int hw_dataset_reads_file(const char *path, const char *dataset, const char *other);

/** Keep HDF5 from cleaning up at exit, which prints a page of complaints once it has met a damaged file.
 *  For a program that closes all its files itself. It must come before any other use of HDF5. */
HW_API void hw_hdf5_skip_cleanup(void);

#endif
