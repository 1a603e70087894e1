/* MPI-IO: reading and writing. The forms differ in direction, positioning, coordination and how they end. */
#include "api/file_call.h"
#include "io/access.h"
#include "p2p/pool.h"
#include "p2p/progress.h"
#include "p2p/status.h"

#include <stdio.h>

/* A form is a positioning, a direction, and perhaps COLLECTIVE. */
enum {
    AT = HWM_EXPLICIT_OFFSET,
    INDIVIDUAL = HWM_INDIVIDUAL_POINTER,
    SHARED = HWM_SHARED_POINTER,
    POSITIONING = 3,
    READ = 0,
    WRITE = 4,
    COLLECTIVE = 8,
};

typedef struct access_call {
    hwm_call call;
    hwm_file_access access;
    int form;
} access_call;

/* File errors are returned by default and often ignored, so a program could otherwise end well having saved nothing. */
static void warn_of_lost_write(const hwm_call *call)
{
    static bool warned;
    if (warned || call->errhandler != &hwm_errors_return) return;
    warned = true;
    fprintf(stderr,
            "MPI rank %d: %s: %s: nothing is written, because the file is not open; check what MPI_File_open returns\n",
            hwm_world.rank, hwm_site_text(0, hwm_site_outside(call->site.caller)).text, call->site.name);
}

static access_call enter(hwm_site site, int form, MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                         MPI_Datatype datatype)
{
    hwm_call call = hwm_enter_without_file(site);
    hwm_file_access access = {.file = hwm_arg_file(&call, fh),
                              .writes = form & WRITE,
                              .collective = form & COLLECTIVE,
                              .positioning = form & POSITIONING,
                              .offset = offset};
    if (access.writes && fh == MPI_FILE_NULL) warn_of_lost_write(&call);
    hwm_arg_offset(&call, "offset", offset);
    access.data = hwm_arg_span(&call, "", buf, count, datatype);
    if (access.positioning != HWM_SHARED_POINTER) hwm_require_seekable(&call, access.file);
    if (!call.error) call.error = hwm_file_require_access(access.file, access.writes);
    return (access_call){call, access, form};
}

static bool goes_on(const access_call *self, hwm_call_mode mode)
{
    if (!self->access.collective) return !self->call.error;
    return self->access.file && hwm_joins(&self->call, self->access.file->comm, mode);
}

/* To the checker, a write is a send and a read is a receive. */
static hwm_footprint *check_buffer(const access_call *self, hwm_call_mode mode)
{
    if (!hwm_is_checked(&self->call)) return NULL;
    const hwm_span *data = &self->access.data;
    return hwm_check_transfer(mode, self->access.writes ? data : NULL, 0, self->access.writes ? NULL : data, 0);
}

static int run(access_call self, MPI_Status *status)
{
    hwm_outcome outcome = HWM_EMPTY_OUTCOME;
    check_buffer(&self, HWM_BLOCKING);
    if (goes_on(&self, HWM_BLOCKING))
        self.call.error = hwm_file_access_run(&self.access, self.call.error, &outcome.bytes);
    hwm_status_report(status, &outcome);
    return hwm_leave(&self.call, MPI_SUCCESS);
}

/* NULL if the call fails. */
static hwm_request *make_request(access_call *self)
{
    if (!goes_on(self, HWM_NONBLOCKING)) return NULL;
    hwm_request *made;
    hwm_footprint *footprint = check_buffer(self, HWM_NONBLOCKING);
    self->call.error = hwm_file_access_start(&self->access, self->call.error, &made);
    if (footprint) hwm_check_request(made, footprint);
    return made;
}

static int start(access_call self, MPI_Request *request)
{
    hwm_arg_pointer(&self.call, "request", request);
    const hwm_request *made = make_request(&self);
    if (request) *request = made ? made->object.handle : MPI_REQUEST_NULL;
    return hwm_leave(&self.call, MPI_SUCCESS);
}

static int begin(access_call self)
{
    hwm_file *file = self.access.file;
    HWM_REQUIRE(&self.call, !file->split, MPI_ERR_IO, "an earlier split collective on \"%s\" has not ended",
                file->descriptor.name);
    hwm_request *made = make_request(&self);
    if (made) {
        file->split = made;
        file->split_form = self.form;
    }
    return hwm_leave(&self.call, MPI_SUCCESS);
}

static int end(hwm_site site, int form, MPI_File fh, MPI_Status *status)
{
    hwm_call call = hwm_enter_without_file(site);
    hwm_file *file = hwm_arg_file(&call, fh);
    HWM_REQUIRE(&call, file->split && file->split_form == form, MPI_ERR_IO, "%s split collective has begun on \"%s\"",
                file->split ? "another kind of" : "no", file->descriptor.name);
    if (call.error) return hwm_leave(&call, call.error);
    hwm_request *split = file->split;
    file->split = NULL;
    HWM_WAIT_FOR(split->done, hwm_depend_on_request(split));
    if (hwm_is_checked(&call)) hwm_check_done(split, true);
    return hwm_leave_after(&call, split, status);
}

/* Each call is defined with an `int` and with an MPI_Count. `PLACE` is WITH_OFFSET or AT_POINTER. */
#define WITH_OFFSET(...) MPI_File fh, MPI_Offset offset, __VA_ARGS__
#define AT_POINTER(...) MPI_File fh, __VA_ARGS__
#define WITH_OFFSET_ENTER(form) enter(HWM_HERE, form, fh, offset, buf, count, datatype)
#define AT_POINTER_ENTER(form) enter(HWM_HERE, form, fh, 0, buf, count, datatype)

#define BOTH_COUNTS(name, body, PLACE, buffer, ...)                       \
    int PMPI_File_##name(PLACE(buffer, int count, __VA_ARGS__))           \
    {                                                                     \
        return body;                                                      \
    }                                                                     \
    int PMPI_File_##name##_c(PLACE(buffer, MPI_Count count, __VA_ARGS__)) \
    {                                                                     \
        return body;                                                      \
    }                                                                     \
    HWM_ALIAS(File_##name);                                               \
    HWM_ALIAS(File_##name##_c)

#define BLOCKING(name, PLACE, buffer, form) \
    BOTH_COUNTS(name, run(PLACE##_ENTER(form), status), PLACE, buffer, MPI_Datatype datatype, MPI_Status *status)

#define NONBLOCKING(name, PLACE, buffer, form) \
    BOTH_COUNTS(name, start(PLACE##_ENTER(form), request), PLACE, buffer, MPI_Datatype datatype, MPI_Request *request)

#define SPLIT(name, PLACE, buffer, form)                                \
    int PMPI_File_##name##_end(MPI_File fh, buffer, MPI_Status *status) \
    {                                                                   \
        (void)buf;                                                      \
        return end(HWM_HERE, form, fh, status);                         \
    }                                                                   \
    HWM_ALIAS(File_##name##_end);                                       \
    BOTH_COUNTS(name##_begin, begin(PLACE##_ENTER(form)), PLACE, buffer, MPI_Datatype datatype)

#define ALL_FORMS(verb, buffer, direction)                                                 \
    BLOCKING(verb##_at, WITH_OFFSET, buffer, (direction) | AT);                            \
    BLOCKING(verb##_at_all, WITH_OFFSET, buffer, (direction) | AT | COLLECTIVE);           \
    BLOCKING(verb, AT_POINTER, buffer, (direction) | INDIVIDUAL);                          \
    BLOCKING(verb##_all, AT_POINTER, buffer, (direction) | INDIVIDUAL | COLLECTIVE);       \
    BLOCKING(verb##_shared, AT_POINTER, buffer, (direction) | SHARED);                     \
    BLOCKING(verb##_ordered, AT_POINTER, buffer, (direction) | SHARED | COLLECTIVE);       \
    NONBLOCKING(i##verb##_at, WITH_OFFSET, buffer, (direction) | AT);                      \
    NONBLOCKING(i##verb##_at_all, WITH_OFFSET, buffer, (direction) | AT | COLLECTIVE);     \
    NONBLOCKING(i##verb, AT_POINTER, buffer, (direction) | INDIVIDUAL);                    \
    NONBLOCKING(i##verb##_all, AT_POINTER, buffer, (direction) | INDIVIDUAL | COLLECTIVE); \
    NONBLOCKING(i##verb##_shared, AT_POINTER, buffer, (direction) | SHARED);               \
    SPLIT(verb##_at_all, WITH_OFFSET, buffer, (direction) | AT | COLLECTIVE);              \
    SPLIT(verb##_all, AT_POINTER, buffer, (direction) | INDIVIDUAL | COLLECTIVE);          \
    SPLIT(verb##_ordered, AT_POINTER, buffer, (direction) | SHARED | COLLECTIVE)

ALL_FORMS(read, void *buf, READ);
ALL_FORMS(write, const void *buf, WRITE);
