#include "io/access.h"

#include "io/collective.h"

#include <stdlib.h>

/* It holds references to the file and to all its types. */
typedef struct operation {
    hwm_file_transfer transfer;
    hwm_span data;
    const hwm_datarep *datarep;
    hwm_datatype *stored; /* the data's type in the file */
    char *converted;      /* the data in the file's representation; NULL if that is the native one */
} operation;

static int measure(operation *self, int64_t *bytes)
{
    const hwm_view *view = &self->transfer.file->view;
    int error = hwm_datarep_stored_type(self->datarep, self->data.type, &self->stored);
    if (error) return error;
    if (__builtin_mul_overflow(self->data.count, self->stored->size, bytes))
        return hwm_fail(MPI_ERR_COUNT, "count = %lld items are more than any file holds", (long long)self->data.count);
    if (*bytes % view->etype_bytes == 0) return MPI_SUCCESS;
    return hwm_fail(MPI_ERR_TYPE, "the data's %lld bytes are not a whole number of the view's etypes of %lld bytes",
                    (long long)*bytes, (long long)view->etype_bytes);
}

static int prepare_memory(operation *self, int64_t bytes)
{
    self->transfer.memory = self->data;
    if (self->datarep->kind == HWM_NATIVE || bytes == 0) return MPI_SUCCESS;
    self->converted = malloc(bytes);
    if (!self->converted)
        return hwm_fail(MPI_ERR_NO_MEM, "there is no memory to convert %lld bytes for \"%s\": access less at a time",
                        (long long)bytes, self->datarep->name);
    self->transfer.memory = hwm_span_of_bytes(self->converted, bytes);
    if (!self->transfer.writes) return MPI_SUCCESS;
    return hwm_datarep_encode(self->datarep, self->data, self->stored, self->converted);
}

/* Returns the offset of the access, and moves its pointer on. */
static int64_t claim(const hwm_file_access *access, int64_t etypes)
{
    hwm_file *file = access->file;
    int64_t offset = file->position;
    if (access->positioning == HWM_EXPLICIT_OFFSET) return access->offset;
    if (access->positioning == HWM_INDIVIDUAL_POINTER) {
        file->position += hwm_min(etypes, INT64_MAX - offset);
        return offset;
    }
    if (!access->collective) return etypes ? hwm_shared_pointer_add(&file->shared, etypes) : 0;
    hwm_file_drain(file);
    return hwm_shared_pointer_add_in_order(&file->shared, etypes);
}

/* An access that has failed goes on as an empty one. */
static void begin(operation *self, const hwm_file_access *access, int error)
{
    hwm_file *file = access->file;
    hwm_file_transfer *transfer = &self->transfer;
    *self = (operation){.transfer = {.file = file, .writes = access->writes},
                        .data = error ? hwm_span_of_bytes(NULL, 0) : access->data,
                        .datarep = file->view.datarep};
    hwm_file_retain(file);
    hwm_datatype_retain(self->data.type);
    int64_t bytes = 0;
    if (!error) error = measure(self, &bytes);
    if (!error) error = prepare_memory(self, bytes);
    hwm_error_save(&transfer->error, error);
    if (error) bytes = 0;
    int64_t offset = claim(access, bytes / file->view.etype_bytes);
    hwm_error_save(&transfer->error, hwm_view_region(&file->view, offset, bytes, &transfer->region));
    hwm_datatype_retain(transfer->region.tiles.type);
}

/* Returns how many of the data's bytes were moved. The file is still held. */
static int64_t end(operation *self)
{
    hwm_file_transfer *transfer = &self->transfer;
    int64_t bytes = transfer->done;
    if (self->converted && transfer->error.code)
        bytes = 0;
    else if (self->converted && transfer->writes)
        bytes = hwm_span_bytes(self->data);
    else if (self->converted)
        hwm_error_save(&transfer->error,
                       hwm_datarep_decode(self->datarep, self->data, self->stored, self->converted, &bytes));
    free(self->converted);
    if (self->stored) hwm_datatype_release(self->stored);
    hwm_datatype_release(self->data.type);
    hwm_datatype_release(transfer->region.tiles.type);
    return bytes;
}

int hwm_file_access_run(const hwm_file_access *access, int error, int64_t *bytes)
{
    operation self;
    begin(&self, access, error);
    (access->collective ? hwm_file_collective_run : hwm_transfer_independently)(&self.transfer);
    *bytes = end(&self);
    hwm_file_release(access->file);
    return hwm_error_restore(&self.transfer.error);
}

/* The state of a request. */
typedef struct pending {
    operation operation;
    hwm_file_collective collective;
    hwm_request *request;
} pending;

static void complete(hwm_file_collective *collective)
{
    pending *self = HWM_CONTAINER(collective, pending, collective);
    self->request->outcome.bytes = end(&self->operation);
    hwm_request_complete(self->request, self->operation.transfer.error.code);
}

static int query_request(hwm_request *request, MPI_Status *status)
{
    (void)status;
    return hwm_error_restore(&((pending *)request->state)->operation.transfer.error);
}

/* The access goes on, and its status says that it was not cancelled. */
static int cancel_request(hwm_request *request)
{
    (void)request;
    return MPI_SUCCESS;
}

static int destroy_request(hwm_request *request)
{
    hwm_file_release(((pending *)request->state)->operation.transfer.file);
    free(request->state);
    return MPI_SUCCESS;
}

static void explain_request(const hwm_request *request)
{
    hwm_file_collectives_explain(((pending *)request->state)->operation.transfer.file);
}

int hwm_file_access_start(const hwm_file_access *access, int error, hwm_request **request)
{
    static const hwm_request_type type = {
        .cancel = cancel_request, .query = query_request, .destroy = destroy_request, .explain = explain_request};
    pending *self = hwm_allocate(1, sizeof *self);
    hwm_file_transfer *transfer = &self->operation.transfer;
    begin(&self->operation, access, error);
    error = hwm_error_restore(&transfer->error);
    self->request = hwm_request_create(&type, access->file->comm, self);
    *request = error ? NULL : self->request;
    if (error) hwm_request_release(self->request);
    self->collective = (hwm_file_collective){.transfer = transfer, .on_end = complete};
    if (access->collective) {
        hwm_file_collective_start(&self->collective);
    } else {
        hwm_transfer_independently(transfer);
        complete(&self->collective);
    }
    return error;
}
