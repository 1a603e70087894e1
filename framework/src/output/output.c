/* Creating an output, and collecting what the file will hold. */
#include "output/output.h"

#include "field/field.h"
#include "output/format.h"

#include <stdlib.h>
#include <string.h>

hw_status hwi_output_require(const hw_output *output, hwi_phase phase, const char *call)
{
    if (output->phase == phase) return HW_OK;
    return hw_error_set(HW_ERR_STATE, "%s must come %s.", call,
                        phase == HWI_ADDING ? "before hw_output_begin"
                                            : "between hw_output_begin and hw_output_finish");
}

int hwi_output_find(const hw_output *output, const char *name)
{
    for (int item = 0; name && item < output->item_count; item++)
        if (strcmp(output->items[item].name, name + (name[0] == '/')) == 0) return item;
    return -1;
}

bool hwi_output_has(const hw_output *output, hwi_item_kind kind)
{
    for (int item = 0; item < output->item_count; item++)
        if (output->items[item].kind == kind) return true;
    return false;
}

hw_status hwi_output_append_item(hw_output *output, const char *name, hwi_item item)
{
    hwi_item *items = realloc(output->items, (output->item_count + 1) * sizeof *items);
    if (items) output->items = items;
    if (!items || !(item.name = strdup(name))) return hwi_out_of_memory("an output");
    for (int axis = item.dimensions; axis < 3; axis++) item.cells[axis] = 1;
    items[output->item_count++] = item;
    return HW_OK;
}

static hw_status check_shape(const char *what, int64_t dimensions, const hw_index cells[3])
{
    if (dimensions < 0 || dimensions > 3)
        return hw_error_set(HW_ERR_ARGUMENT, "%s has %lld dimensions; 0 to 3 work.", what, (long long)dimensions);
    double total = 1;
    for (int axis = 0; axis < dimensions; axis++) total *= (double)hwi_max(cells[axis], 0);
    if (total >= 1 && total <= 0x1p48) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%s needs at least 1 cell along each axis, and at most 2^48 in all.", what);
}

static hw_status add_first_items(hw_output *output, hw_index record_words)
{
    const hwi_item records = {.kind = HWI_RECORDS, .type = HW_I64, .dimensions = 1, .cells = {record_words}};
    const hwi_item sums = {
        .kind = HWI_FRAME_SUMS, .type = HW_I64, .dimensions = 1, .cells = {sizeof(hwi_frame_sum) / 8}};
    HW_TRY(hwi_output_append_item(output, HWI_TIME_NAME, (hwi_item){.kind = HWI_TIME, .type = HW_F64}));
    HW_TRY(hwi_output_append_item(output, HWI_RECORDS_NAME, records));
    HW_TRY(hwi_output_append_item(output, HWI_RESTART_GROUP "/checksums", sums));
    return hwi_output_append_item(output, HWI_RESTART_GROUP "/metadata",
                                  (hwi_item){.kind = HWI_METADATA_SUM, .type = HW_I64});
}

static hw_status set_up(hw_output *output, const hw_output_desc *given)
{
    hw_output_desc desc;
    HW_TRY(hwi_read_descriptor("hw_output_desc", given, &desc, sizeof desc));
    HW_TRY(check_shape("the output", desc.dimensions, desc.cells));
    HW_TRY(hwi_paths_set(output, desc.path));
    if (desc.state_bytes > (desc.state ? 1U << 30 : 0))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_output_desc.state is NULL or longer than 1 GiB.");
    if ((desc.flags & HW_OUTPUT_RESUME) && !desc.identity)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "resuming %s needs hw_output_desc.identity: the text that says which run it is.",
                            desc.path);
    output->axes = (hw_grid_desc){.size = sizeof output->axes, .dimensions = desc.dimensions};
    for (int axis = 0; axis < 3; axis++) {
        output->axes.cells[axis] = axis < desc.dimensions ? desc.cells[axis] : 1;
        output->axes.origin[axis] = desc.origin[axis];
        output->axes.spacing[axis] = desc.spacing[axis];
    }
    output->desc = desc;
    output->desc.path = output->paths[HW_FILE_FINISHED];
    output->desc.run_file = strdup(desc.run_file ? desc.run_file : "");
    output->desc.identity = desc.identity ? strdup(desc.identity) : NULL;
    output->desc.replace_option = strdup(desc.replace_option ? desc.replace_option : "HW_OUTPUT_REPLACE");
    output->desc.resume_option = strdup(desc.resume_option ? desc.resume_option : "HW_OUTPUT_RESUME");
    if (!output->desc.run_file || (desc.identity && !output->desc.identity) || !output->desc.replace_option ||
        !output->desc.resume_option)
        return hwi_out_of_memory("an output");

    HW_TRY(hwi_axes_take_faces(output));
    const hw_index words = sizeof(hwi_record) / 8 + 1;
    HW_TRY(add_first_items(output, words));
    output->slab = aligned_alloc(4096, HWI_SLAB_BYTES);
    if (output->rank == 0) output->record = calloc(words, 8);
    if (!output->slab || (!output->record && output->rank == 0)) return hwi_out_of_memory("an output");
    const hw_value state = {sizeof state, HWI_RAW_STATE,    HW_U8, (hw_index)desc.state_bytes,
                            desc.state,   HW_VALUE_WAS_RAW, 0};
    return desc.state_bytes > 0 ? hwi_value_add(output, &state) : HW_OK;
}

hw_status hw_output_create(MPI_Comm comm, const hw_output_desc *desc, hw_output **output)
{
    *output = NULL;
    HW_TRY(hwi_require_mpi());
    HW_TRY(hw_error_agree(comm, hwi_h5_check_usable()));
    hw_output *made = calloc(1, sizeof *made);
    hw_status status = hw_error_agree(comm, made ? HW_OK : hwi_out_of_memory("an output"));
    if (status != HW_OK) {
        free(made);
        return status;
    }
    made->restored = -1;
    made->lock.descriptor = made->store.file.descriptor = made->resumed.file.descriptor = -1;
    MPI_Comm_dup(comm, &made->comm);
    MPI_Comm_rank(comm, &made->rank);
    MPI_Comm_size(comm, &made->ranks);
    made->on_one_node = hwi_is_on_one_node(comm);
    made->shared_part = made->shared_temporary = (hwi_shared_file){MPI_FILE_NULL, made->comm, made->on_one_node, NULL};
    status = hw_error_agree(comm, set_up(made, desc));
    if (status == HW_OK) status = hw_error_agree(comm, made->rank == 0 ? hwi_paths_lock(made) : HW_OK);
    if (status == HW_OK)
        *output = made;
    else
        hw_output_destroy(made);
    return status;
}

void hw_output_destroy(hw_output *output)
{
    if (!output) return;
    hwi_shared_release(&output->shared_part);
    hwi_store_close(&output->store);
    hwi_store_close(&output->resumed);
    hwi_paths_release(output);
    for (int item = 0; item < output->item_count; item++) {
        free(output->items[item].name);
        free(output->items[item].blocks.sums);
    }
    for (int attribute = 0; attribute < output->attribute_count; attribute++) {
        free(output->attributes[attribute].dataset);
        free(output->attributes[attribute].name);
        free(output->attributes[attribute].text);
    }
    for (int which = 0; which < HW_FILE_KINDS; which++) free(output->paths[which]);
    for (int value = 0; value < output->value_count; value++) free((char *)output->values[value].desc.name);
    for (int axis = 0; axis < 3; axis++) free(output->faces[axis]);
    free(output->values);
    free(output->items);
    free(output->attributes);
    free((char *)output->desc.run_file);
    free((char *)output->desc.identity);
    free((char *)output->desc.replace_option);
    free((char *)output->desc.resume_option);
    free(output->slab);
    free(output->record);
    free(output->defaults);
    free(output->resumed_run_file);
    hwi_log_release(&output->log);
    hwi_resumed_log_release(&output->resumed_log);
    MPI_Comm_free(&output->comm);
    free(output);
}

hw_status hwi_output_add_item(hw_output *output, const char *name, hwi_item item)
{
    static const char *const reserved[] = {HWI_TIME_NAME, "x", "y", "z", HWI_VTK_GROUP, HWI_RESTART_GROUP};
    if (name && name[0] == '/') name++;
    if (!name || !*name) return hw_error_set(HW_ERR_ARGUMENT, "a dataset of the output has no name.");
    bool taken = hwi_output_find(output, name) >= 0 || hwi_axes_have_name(output, name);
    for (size_t word = 0; word < sizeof reserved / sizeof *reserved; word++)
        taken |= strcspn(name, "/") == strlen(reserved[word]) && !strncmp(name, reserved[word], strlen(reserved[word]));
    if (taken) return hw_error_set(HW_ERR_ARGUMENT, "the name /%s is taken in the output. Choose another.", name);
    return hwi_output_append_item(output, name, item);
}

static hw_status add_item(hw_output *output, const char *name, hwi_item item)
{
    HW_TRY(hwi_output_require(output, HWI_ADDING, "adding to an output"));
    if (output->restored >= 0 || output->has_log)
        return hw_error_set(HW_ERR_STATE, "add to an output before hw_output_restore and hw_output_add_log.");
    return hwi_output_add_item(output, name, item);
}

/* What hw_output_desc leaves at 0 comes from the first field's grid. */
static void take_coordinates(hw_output *output, const hw_grid_desc *grid)
{
    if (hwi_output_has(output, HWI_FIELD) || hwi_output_has(output, HWI_DERIVED)) return;
    for (int axis = 0; axis < 3; axis++) {
        if (output->desc.origin[axis] == 0) output->axes.origin[axis] = grid->origin[axis];
        if (output->desc.spacing[axis] != 0) continue;
        output->axes.spacing[axis] = grid->spacing[axis];
        output->axes.extent[axis] = grid->extent[axis];
    }
}

static hw_status add_field(hw_output *output, hw_field *field, hwi_item_kind kind)
{
    if (!field) return hw_error_set(HW_ERR_ARGUMENT, "the field for the output is NULL.");
    const hw_grid_desc *grid = &field->grid->original;
    hw_grid_desc *axes = &output->axes;
    if (axes->dimensions == 0) {
        axes->dimensions = grid->dimensions;
        memcpy(axes->cells, grid->cells, sizeof axes->cells);
        HW_TRY(hwi_axes_take_faces(output));
    }
    if (axes->dimensions != grid->dimensions || memcmp(axes->cells, grid->cells, sizeof axes->cells) != 0)
        return hw_error_set(HW_ERR_ARGUMENT, "field %s differs in shape from the output's axes.", hw_field_name(field));
    take_coordinates(output, grid);
    hwi_item item = {.kind = kind, .type = hw_field_type(field), .dimensions = grid->dimensions, .field = field};
    memcpy(item.cells, grid->cells, sizeof item.cells);
    HW_TRY(add_item(output, hw_field_name(field), item));
    return kind == HWI_DERIVED ? hwi_derived_add_sums(output) : HW_OK;
}

hw_status hw_output_add_field(hw_output *output, hw_field *field)
{
    return hw_error_agree(output->comm, add_field(output, field, HWI_FIELD));
}

hw_status hw_output_add_derived_field(hw_output *output, hw_field *field)
{
    return hw_error_agree(output->comm, add_field(output, field, HWI_DERIVED));
}

hw_status hw_output_add_series(hw_output *output, const char *name)
{
    return hw_error_agree(output->comm, add_item(output, name, (hwi_item){.kind = HWI_SERIES, .type = HW_F64}));
}

static hw_status add_dataset(hw_output *output, const hw_dataset *given)
{
    hw_dataset dataset;
    HW_TRY(hwi_read_descriptor("hw_dataset", given, &dataset, sizeof dataset));
    HW_TRY(check_shape("a dataset", dataset.dimensions, dataset.cells));
    if (!hwi_is_type(dataset.type))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_dataset.type is %lld, not an hw_type.", (long long)dataset.type);
    hwi_item item = {.kind = HWI_DATASET,
                     .type = (hw_type)dataset.type,
                     .is_unsigned = dataset.is_unsigned,
                     .dimensions = dataset.dimensions};
    memcpy(item.cells, dataset.cells, sizeof item.cells);
    HW_TRY(add_item(output, dataset.name, item));
    return output->desc.identity ? hwi_blocks_add(output) : HW_OK;
}

hw_status hw_output_add_dataset(hw_output *output, const hw_dataset *dataset)
{
    return hw_error_agree(output->comm, add_dataset(output, dataset));
}
