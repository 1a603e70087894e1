/* Named values, and the records that hold them.
 *
 * Each restart point has one record, a row of /restart/records, whose HDF5 type is a compound with a member for each
 * value. Release 0.1.0 wrote rows of plain integers instead, which are read as the one value "state". */
#ifndef HWI_OUTPUT_VALUES_H
#define HWI_OUTPUT_VALUES_H

#include "core/core.h"

#include <halowave/output.h>
#include <halowave/sum.h>

struct hwi_store;

/* The name of hw_output_desc.state. */
#define HWI_RAW_STATE "state"

/* The values follow, each on a multiple of 8 bytes. The last word is the correction: it is added to the checksum, and
 * keeps that the same when a record is converted to other values, since a checkpoint refers to a frame by it. */
typedef struct {
    uint64_t checksum; /* Of the frame's fields and the rest of the record. */
    int64_t frames;    /* How many the output held at this point. */
} hwi_record;

typedef struct {
    double rounded; /* For readers of the file; never restored. */
    hw_sum exact;
} hwi_stored_sum;

typedef struct {
    hw_value desc;   /* Owns its name. */
    hw_index offset; /* In this run's records. */
} hwi_value;

/* The records of a file that has other values than this run, or has them in other places. */
typedef struct {
    hw_index bytes;
    bool has_correction;
    struct {
        hw_index offset; /* 0 if the value is absent. */
        bool is_raw;     /* It lies in the raw state, as it does in memory. */
    } values[];
} hwi_record_layout;

/* Of one element in a record. */
hw_index hwi_value_element_bytes(int64_t type);

/* Of the whole value in the caller's memory. */
hw_index hwi_value_bytes(const hw_value *value);

/* Local. */
hw_status hwi_value_add(hw_output *output, const hw_value *given);

/* Give every rank the values of rank 0. Collective. */
void hwi_values_broadcast(const hw_output *output);

/* Fails unless every rank has the named values of rank 0, which alone are saved. Collective. */
hw_status hwi_values_check_alike(const hw_output *output);

/* The rest is for rank 0. */

/* Copy the caller's values into a record of this run, or back. */
void hwi_record_pack(const hw_output *output, hwi_record *record);
void hwi_record_unpack(const hw_output *output, const hwi_record *record);

/* The checksum that output->record should have, given the sum of its fields' checksums. */
uint64_t hwi_record_checksum(const hw_output *output, uint64_t fields);

/* Read a frame's record into output->record, converted to this run's values. It is intact if the stored one is. */
hw_status hwi_record_read(hw_output *output, const struct hwi_store *store, hw_index frame);
hw_status hwi_record_write(const hw_output *output, const struct hwi_store *store, hw_index frame);

#endif
