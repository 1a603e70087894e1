/* What an output is made of.
 *
 * HDF5 only lays a file out: every dataset is contiguous and allocated at once, and HDF5 closes the file before it
 * gets its name. From then on only raw bytes are written, at known offsets and a frame's time last, so a kill finds
 * no metadata in flux. Only rank 0's node writes, so no two NFS clients ever share a page. */
#ifndef HWI_OUTPUT_H
#define HWI_OUTPUT_H

#include "output/disk.h"
#include "output/log.h"

#include <halowave/output.h>

/* Small enough to stay in a level 2 cache between being checksummed and being written. */
enum { HWI_SLAB_BYTES = 1 << 18, HWI_FORMAT_VERSION = 1 };

typedef enum { HWI_TIME, HWI_RECORDS, HWI_FIELD, HWI_SERIES, HWI_DATASET, HWI_LOG_RECORDS, HWI_COLUMN } hwi_item_kind;

/* A dataset of the file. Items HWI_TIME and HWI_RECORDS come first, at those positions. */
typedef struct {
    char *name;
    hwi_item_kind kind;
    hw_type type;
    bool is_unsigned;
    int dimensions; /* Not counting time. */
    hw_index cells[3];
    hw_field *field;
} hwi_item;

/* A row of /restart/records, which makes its frame a restart point. */
typedef struct {
    uint64_t checksum; /* Of the frame's fields and the rest of the record. */
    int64_t frames;    /* How many the output held at this point. */
    unsigned char state[];
} hwi_record;

/* One file on disk: the output, an earlier one or a checkpoint. Other ranks than 0 know only is_checkpoint. */
typedef struct hwi_store {
    hwi_file file;
    hw_index frames;
    bool is_checkpoint;             /* One frame, with no series, datasets or columns. */
    hw_index *offsets;              /* Of each item; 0 where the file lacks it. */
    bool same_run_file;             /* Of a file that was found, not made. */
    hw_index log_offset, log_words; /* Likewise: where its log's records are, or 0, and the length of each. */
    hw_index axis_offsets[3];
} hwi_store;

typedef enum {
    HWI_FINISHED_PATH,
    HWI_PART_PATH,
    HWI_DRAFT_PATH,
    HWI_CHECKPOINT_PATH,
    HWI_LOCK_PATH,
    HWI_PATHS
} hwi_path;
typedef enum { HWI_ADDING, HWI_WRITING, HWI_FINISHED } hwi_phase;

typedef struct {
    char *name, *text;
} hwi_attribute;

struct hw_output {
    MPI_Comm comm;
    int rank, ranks;
    bool on_one_node;
    hw_output_desc desc; /* Owns run_file and identity; its path is in `paths`. */
    char *paths[HWI_PATHS];
    hwi_item *items;
    hwi_attribute *attributes;
    int item_count, attribute_count;

    hwi_phase phase;
    hw_index frames, written;
    hw_index restored;      /* What hw_output_restore gave, or -1. */
    bool restored_finished; /* From PATH rather than PATH.part. */
    bool unchanged;         /* PATH is already what this run would write. */
    bool asked_to_restore, checkpointed, has_log;

    /* Rank 0's. */
    hwi_file lock;
    hwi_store store, earlier;
    void *slab;
    hwi_record *record;
    char *earlier_run_file;
    hwi_log log;
    hwi_earlier_log earlier_log;
};

static inline hw_index hwi_item_cells(const hwi_item *item)
{
    return item->cells[0] * item->cells[1] * item->cells[2];
}

/* Of one frame, for an item that has frames. */
static inline hw_index hwi_item_bytes(const hwi_item *item)
{
    return hwi_item_cells(item) * hwi_type_size(item->type);
}

static inline bool hwi_item_has_frames(const hwi_item *item)
{
    return item->kind != HWI_DATASET && item->kind != HWI_COLUMN;
}

static inline hw_index hwi_store_offset(const hw_output *output, const hwi_store *store, int item, hw_index frame)
{
    return store->offsets[item] + frame * hwi_item_bytes(&output->items[item]);
}

/* output.c */

/* Fails with HW_ERR_STATE, naming `call`, in any other phase. */
hw_status hwi_output_require(const hw_output *output, hwi_phase phase, const char *call);

/* The item's position, or -1. */
int hwi_output_find(const hw_output *output, const char *name);

/* Add an item under a name that is neither taken nor reserved, or under any name. */
hw_status hwi_output_add_item(hw_output *output, const char *name, hwi_item item);
hw_status hwi_output_append_item(hw_output *output, const char *name, hwi_item item);

/* layout.c; rank 0 */

/* How many times a store holds an item: its frames, 1 or 0. */
hw_index hwi_store_rows(const hw_output *output, const hwi_store *store, const hwi_item *item);

/* Write the metadata of `store` to the draft path, and fill in its offsets. */
hw_status hwi_layout_write(const hw_output *output, hwi_store *store);

/* store.c; rank 0 */

/* Make an open file without frames at the draft path. Messages call it `name`. */
hw_status hwi_store_create(hw_output *output, const char *name, hw_index frames, bool is_checkpoint, hwi_store *store);

/* Copy the datasets, the columns and the first `frames` frames, as far as `from` has them. */
hw_status hwi_store_copy(hw_output *output, const hwi_store *from, const hwi_store *to, hw_index frames);

/* Mark the frames from `first` on as unwritten. */
hw_status hwi_store_clear(hw_output *output, const hwi_store *store, hw_index first);

/* How many frames, from the first, are marked as written. */
hw_status hwi_store_count(hw_output *output, const hwi_store *store, hw_index *frames);

hw_status hwi_store_close(hwi_store *store);

/* earlier.c; rank 0 */

/* Open an existing file for reading, refusing one that is not this run's. */
hw_status hwi_store_open(hw_output *output, const char *path, bool is_checkpoint, hwi_store *store);

/* Whether replacing an unfinished file would lose work, or something that is not an output at all. */
bool hwi_part_has_progress(const hw_output *output);

/* identity.c */

/* Fails with HW_ERR_ARGUMENT, naming the first key that differs from the one `before` in the file `path`. */
hw_status hwi_identity_compare(const char *now, const char *before, const char *path);

/* pieces.c; collective */

/* Write all ranks' pieces, which must lie inside it, to one frame of an item; a dataset has frame 0.
 * Adds the cells' checksum to `checksum` unless that is NULL. */
hw_status hwi_pieces_write(hw_output *output, const hwi_store *store, int item, hw_index frame, const hw_piece *pieces,
                           hw_index count, uint64_t *checksum);

/* write.c; collective */

/* Write the fields, their record and then the time as frame `frame` of `store`; `series` may be NULL. */
hw_status hwi_frame_write(hw_output *output, const hwi_store *store, hw_index frame, double time, const double *series);

/* checksum.c */

/* The checksum of `count` cells numbered from `first`. Those of disjoint runs add up, in any order. */
uint64_t hwi_checksum(const void *cells, hw_type type, hw_index first, hw_index count);

/* A record's checksum, given the sum of its fields' checksums. */
uint64_t hwi_record_checksum(const hw_output *output, uint64_t fields);

/* input.c; collective */

/* hw_field_read, of one frame; -1 means the last finished one. */
hw_status hwi_field_read_frame(hw_field *field, const char *path, const char *dataset, hw_index frame);

#endif
