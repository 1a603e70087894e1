/* An output, and what its parts share. write/ makes files, restart/ verifies and resumes them, map/ reads a dataset
 * into a field, reader/ is halowave/reader.h, and hdf5/ wraps that library.
 *
 * HDF5 only lays a file out: every dataset is contiguous and allocated at once, and HDF5 closes the file before it
 * gets its name. From then on only raw bytes are written, at known offsets and a frame's time last, so a kill never
 * interrupts a change of metadata. All ranks write the fields and datasets, with collective MPI-IO. Rank 0 writes the
 * little else, and makes, renames and removes the files. */
#ifndef HWI_OUTPUT_H
#define HWI_OUTPUT_H

#include "output/disk.h"
#include "output/restart/blocks.h"
#include "output/restart/values.h"
#include "output/write/log.h"
#include "output/write/shared_file.h"

#include <halowave/output.h>

/* Small enough to stay in a level 2 cache between being read and being checksummed or written. */
enum { HWI_SLAB_BYTES = 1 << 18 };

/* An output without an identity has no records or checksums. One of release 0.1.0 has records alone. */
typedef enum {
    HWI_TIME,
    HWI_RECORDS,
    HWI_FRAME_SUMS,
    HWI_METADATA_SUM,
    HWI_FIELD,
    HWI_DERIVED,
    HWI_DERIVED_SUMS, /* Of each frame of the derived field that is the item before. */
    HWI_SERIES,
    HWI_DATASET,
    HWI_BLOCK_SUMS, /* Of the dataset that is the item before. */
    HWI_LOG_RECORDS,
    HWI_COLUMN
} hwi_item_kind;

/* A dataset of the file. The first four kinds come first, at those positions. */
typedef struct {
    char *name;
    hwi_item_kind kind;
    hw_type type;
    bool is_unsigned;
    int dimensions; /* Not counting time. */
    hw_index cells[3];
    hw_field *field;
    hwi_block_sums blocks; /* Rank 0's, in an item of that kind. */
    hw_log_points points;  /* Of a column. */
} hwi_item;

/* A row of /restart/checksums, which covers what a record does not. */
typedef struct {
    uint64_t checksum; /* Of the frame's time, its series and the rest of the row. */
    hwi_block_count written;
    uint64_t follows; /* In a checkpoint, the checksum in the record of the output's last frame. Otherwise 0. */
} hwi_frame_sum;

/* One file on disk: the output, the one being resumed or a checkpoint. Other ranks than 0 know only is_checkpoint. */
typedef struct hwi_store {
    hwi_file file;
    hw_output_file path; /* Which name it has now. */
    hw_index frames;
    bool is_checkpoint;               /* One frame, with no series, datasets or columns. */
    hw_index *offsets;                /* Of each item; 0 where the file lacks it. */
    bool same_run_file;               /* Only of a file that is being resumed. */
    hw_index log_offset, log_words;   /* Likewise: where its log's records are, or 0, and the length of each. */
    uint64_t *series_sums;            /* Likewise: of each frame's time and series, as they were read. */
    hwi_record_layout *other_records; /* Likewise; NULL if its records are like this run's. */
    bool other_derived;               /* Likewise: it has derived fields that this run lacks. */
    hw_index axis_offsets[3], face_offsets[3];
} hwi_store;

typedef enum { HWI_FOR_CHECKPOINT, HWI_FOR_WORK, HWI_FOR_RESULT /* No checkpoint will follow. */ } hwi_store_use;

typedef enum { HWI_ADDING, HWI_WRITING, HWI_FINISHED } hwi_phase;

typedef struct {
    char *dataset; /* Empty for the root group. */
    char *name, *text;
} hwi_attribute;

struct hw_output {
    MPI_Comm comm;
    int rank, ranks;
    bool on_one_node;
    hw_output_desc desc; /* Owns its strings; its path is in `paths`. */
    hw_grid_desc axes;   /* Takes the place of the shape, origin and spacing in `desc`. */
    double *faces[3];    /* NULL along a uniform axis. */
    char *paths[HW_FILE_KINDS];
    hwi_item *items;
    hwi_attribute *attributes;
    hwi_value *values;
    int item_count, attribute_count, value_count;
    hw_index value_bytes;

    hwi_phase phase;
    hw_index frames, written, unflushed_bytes;
    hw_index restored;      /* What hw_output_restore gave, or -1. */
    bool restored_finished; /* From PATH rather than PATH.part. */
    bool unchanged;         /* PATH is already what this run would write. */
    bool has_progress;      /* PATH.part holds more than a starting state. */
    bool asked_to_restore, has_log;

    void *slab;

    hwi_shared_file shared_part, shared_temporary;
    bool log_grows;       /* So rank 0 may copy PATH.part between two collective calls. */
    bool part_replaced;   /* It has. Only rank 0 knows until hwi_part_follow. */
    bool datasets_unread; /* Some were written since the last frame, and rank 0 may have to read their blocks back. */

    /* Rank 0's. */
    bool can_delegate;
    hwi_file lock;
    bool owns_temporary;
    hwi_store store;
    hwi_store resumed; /* Also the source of any other copy into `store`. */
    hwi_record *record;
    hwi_record *defaults; /* The values as they were when hw_output_restore was called. */
    char *resumed_run_file;
    hwi_log log;
    hwi_resumed_log resumed_log;
};

static inline bool hwi_is_type(int64_t type)
{
    return type == (hw_type)type && hw_type_size((hw_type)type) > 0;
}

static inline hw_index hwi_item_cells(const hwi_item *item)
{
    return item->cells[0] * item->cells[1] * item->cells[2];
}

/* Of one frame, for an item that has frames. */
static inline hw_index hwi_item_bytes(const hwi_item *item)
{
    return hwi_item_cells(item) * hw_type_size(item->type);
}

static inline bool hwi_item_has_frames(const hwi_item *item)
{
    return item->kind != HWI_DATASET && item->kind != HWI_COLUMN && item->kind != HWI_METADATA_SUM &&
           item->kind != HWI_BLOCK_SUMS;
}

static inline bool hwi_item_is_field(const hwi_item *item)
{
    return item->kind == HWI_FIELD || item->kind == HWI_DERIVED;
}

static inline bool hwi_output_is_graded(const hw_output *output)
{
    return output->faces[0] || output->faces[1] || output->faces[2];
}

static inline bool hwi_item_is_checksum(const hwi_item *item)
{
    return item->kind == HWI_FRAME_SUMS || item->kind == HWI_METADATA_SUM || item->kind == HWI_BLOCK_SUMS;
}

static inline hw_index hwi_store_offset(const hw_output *output, const hwi_store *store, int item, hw_index frame)
{
    return store->offsets[item] + frame * hwi_item_bytes(&output->items[item]);
}

/* Whether the first of `frames` frames took no work. A steady state is a lone frame, and a first estimate is later. */
static inline bool hwi_is_starting_state(double time, hw_index frames)
{
    return time == 0 && frames > 1;
}

/* output.c */

/* Fails with HW_ERR_STATE, naming `call`, in any other phase. */
hw_status hwi_output_require(const hw_output *output, hwi_phase phase, const char *call);

/* The item's position, or -1. */
int hwi_output_find(const hw_output *output, const char *name);

bool hwi_output_has(const hw_output *output, hwi_item_kind kind);

/* Add an item under a name that is neither taken nor reserved, or under any name. */
hw_status hwi_output_add_item(hw_output *output, const char *name, hwi_item item);
hw_status hwi_output_append_item(hw_output *output, const char *name, hwi_item item);

/* write/axes.c */

/* Fail unless the faces of `cells` cells are finite and rise. `owner` names the descriptor that has them. */
hw_status hwi_faces_check(const char *owner, const double *faces, int axis, hw_index cells);

/* Copy the descriptor's faces, once the axes have their cells. */
hw_status hwi_axes_take_faces(hw_output *output);

/* Whether the output has an axis, or its faces, under this name. */
bool hwi_axes_have_name(const hw_output *output, const char *name);

/* Fill in the centres, and the faces if any axis is graded. Rank 0. */
hw_status hwi_axes_write(hw_output *output, const hwi_store *store);

/* restart/derived.c; all but the first for rank 0. `item` is a derived field. */

/* Add the checksums of the derived field that was added last. */
hw_status hwi_derived_add_sums(hw_output *output);

hw_status hwi_derived_write_sum(const hw_output *output, const hwi_store *store, int item, hw_index frame,
                                uint64_t sum);

/* Mark the first `frames` frames as lacking the field. */
hw_status hwi_derived_blank(hw_output *output, const hwi_store *store, int item, hw_index frames);

/* Whether a frame of the derived fields that both this run and the file have is what was written. */
hw_status hwi_derived_check(hw_output *output, const hwi_store *store, hw_index frame, bool *intact);

/* write/paths.c; rank 0 */

/* Which of a run's files a path names, by its ending. */
hw_output_file hwi_path_kind(const char *path);

/* Name the output's files. All ranks do this. */
hw_status hwi_paths_set(hw_output *output, const char *path);

/* Take the lock, and refuse to write where that would lose a file which the flags do not allow to be replaced. */
hw_status hwi_paths_lock(hw_output *output);

/* Remove the temporary file, a PATH.part without progress, and the lock. */
void hwi_paths_release(hw_output *output);

/* write/space.c; rank 0 */

/* An upper bound. */
hw_index hwi_space_for_metadata(const hw_output *output);

/* Fail unless there is room for `store`, which is open and empty, and for what its `use` will add. */
hw_status hwi_space_check_new(const hw_output *output, const hwi_store *store, hwi_store_use use);

/* Fail unless there is room for the checkpoints and any final copy of output->store, which has its own space. */
hw_status hwi_space_check_checkpoints(const hw_output *output);

/* write/layout.c; rank 0 */

/* How many times a store holds an item: its frames, 1 or 0. */
hw_index hwi_store_rows(const hw_output *output, const hwi_store *store, const hwi_item *item);

/* Write the metadata of `store` to the temporary path, and fill in its offsets. */
hw_status hwi_layout_write(const hw_output *output, hwi_store *store);

/* write/store.c; rank 0 */

/* Make an open file without frames at the temporary path. */
hw_status hwi_store_create(hw_output *output, hwi_store_use use, hw_index frames, hwi_store *store);

/* Copy the datasets, the log's filled rows and the first `frames` frames, as far as `from` has them. */
hw_status hwi_store_copy(hw_output *output, const hwi_store *from, hwi_store *to, hw_index frames);

/* Mark the frames from `first` on as unwritten. */
hw_status hwi_store_clear(hw_output *output, const hwi_store *store, hw_index first);

/* How many frames, from the first, are marked as written. */
hw_status hwi_store_count(hw_output *output, const hwi_store *store, hw_index *frames);

hw_status hwi_store_close(hwi_store *store);

/* Open the temporary file as output->shared_temporary. Collective; rank 0 has it open as `own`. */
hw_status hwi_temporary_share(hw_output *output, hw_output_file becomes, hwi_file *own);

/* delegate.c */

/* Collective. Between the two, rank 0 goes on alone, and the others do what the calls below ask of them. The second
 * gives all of them rank 0's status. */
void hwi_delegation_begin(hw_output *output);
hw_status hwi_delegation_end(hw_output *output, hw_status status);

/* Rank 0's, with or without the others: add the checksum of one frame of a field to `sum`, and copy the first `bytes`
 * of an item to the temporary file. */
hw_status hwi_field_sum(hw_output *output, const hwi_store *store, int item, hw_index frame, uint64_t *sum);
hw_status hwi_item_copy(hw_output *output, const hwi_store *from, hwi_store *to, int item, hw_index bytes);

/* restart/open.c; rank 0 */

/* Open an existing file for reading, refusing one that is not this run's. */
hw_status hwi_store_open(hw_output *output, hw_output_file which, hwi_store *store);

/* Fails with HW_ERR_IO, saying that the checkpoint does not belong to output->resumed. */
hw_status hwi_refuse_foreign_checkpoint(const hw_output *output);

/* Whether replacing an unfinished file would lose work, or something that is not an output at all. */
bool hwi_part_has_progress(const char *path);

/* restart/verify.c; rank 0 */

/* Read a frame's record into output->record. Fails with HW_ERR_IO unless all of the frame is what was written, or with
 * HW_ERR_ARGUMENT if the file has a field that this run lacks. */
hw_status hwi_frame_verify(hw_output *output, const hwi_store *store, hw_index frame);

/* restart/frame_sums.c; rank 0 */

/* Add the checksums of a series, or of the time, in the first `frames` frames to `sums`. It starts at `offset`. */
hw_status hwi_series_sum(hw_output *output, hwi_file file, const char *name, hw_index offset, hw_index frames,
                         uint64_t *sums);

/* Write the row of /restart/checksums for a frame with these values; `series` may be NULL. */
hw_status hwi_frame_sum_write(const hw_output *output, const hwi_store *store, hw_index frame, double time,
                              const double *series);

/* Write the rows for the first `frames` frames of a copy, whose series may differ from the original's. */
hw_status hwi_frame_sums_renew(hw_output *output, const hwi_store *store, hw_index frames);

/* Of a file that is being resumed: whether a frame's time and series are intact, and what was `written` by then. */
hw_status hwi_frame_sum_check(const hw_output *output, const hwi_store *store, hw_index frame, bool *intact,
                              hwi_block_count *written);

/* Whether an intact checkpoint was taken after the frame whose record is output->record, and not in another run. */
hw_status hwi_checkpoint_follows_record(const hw_output *output, const hwi_store *checkpoint, bool *follows);

/* restart/metadata_sum.c; rank 0. The metadata is all that lies outside the items: it includes the attributes and the
 * axes. */

hw_status hwi_metadata_sum_write(hw_output *output, const hwi_store *store);
hw_status hwi_metadata_sum_check(hw_output *output, const hwi_store *store, bool *intact);

/* restart/identity.c */

/* Fails with HW_ERR_ARGUMENT, naming the first key that differs from the one `before` in the file `path`. */
hw_status hwi_identity_compare(const hw_output_desc *desc, const char *before, const char *path);

/* write/pieces.c */

/* In cells. Those of a transposed field may be anything along x. */
void hwi_piece_strides(const hwi_item *item, const hw_piece *piece, hw_index strides[3]);

/* Write all ranks' pieces, which must lie inside it, to one frame of an item; a dataset has frame 0. Collective. */
hw_status hwi_pieces_write(hw_output *output, const hwi_store *store, int item, hw_index frame, const hw_piece *pieces,
                           hw_index count);

/* write/part.c */

/* Go on in a copy of PATH.part whose log has more room. A failure changes nothing. Rank 0. */
hw_status hwi_part_grow_log(hw_output *output);

/* Make output->shared_part that copy, if there has been one. Collective. */
hw_status hwi_part_follow(hw_output *output);

/* write/write.c */

/* Write what is pending of the log, and row `row` of the records, which counts `frames` frames. Rank 0. */
hw_status hwi_records_write(hw_output *output, const hwi_store *store, hw_index row, hw_index frames, uint64_t fields);

/* Write the fields, their record and then the time as frame `frame` of `store`; `series` may be NULL. Collective. */
hw_status hwi_frame_write(hw_output *output, const hwi_store *store, hw_index frame, double time, const double *series);

/* checksum.c */

/* The checksum of `count` cells numbered from `first`. Those of disjoint runs add up, in any order. */
uint64_t hwi_checksum(const void *cells, hw_type type, hw_index first, hw_index count);

/* The checksum of bytes that are always taken together, and that `place` tells from others. */
uint64_t hwi_checksum_bytes(const void *data, hw_index bytes, uint64_t place);

/* A one-to-one mix of a word's bits. */
uint64_t hwi_checksum_mix(uint64_t word);

/* restart/restored.c */

/* Fails unless this rank may read restored frames now, and these are among them. */
hw_status hwi_restored_check_frames(const hw_output *output, hw_index first, hw_index count);

/* map/input.c; collective */

/* hw_field_read, of one frame; -1 means the last finished one. */
hw_status hwi_field_read_frame(hw_field *field, const char *path, const char *dataset, hw_index frame);

#endif
