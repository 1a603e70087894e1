#include "io/file.h"

#include "boot/boot.h"
#include "coll/coll.h"
#include "coll/construct.h"
#include "io/agreement.h"
#include "io/collective.h"
#include "object/errhandler.h"
#include "p2p/progress.h"
#include "util/lock.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_first(const hwm_file *file)
{
    return file->comm->rank == 0;
}

void hwm_file_drain(hwm_file *file)
{
    HWM_WAIT_FOR(hwm_list_empty(&file->collectives), hwm_file_collectives_explain(file));
}

/* Begins a collective call. When it returns, all ranks have finished their earlier accesses. */
static int meet(hwm_file *file, int error, const char *name, int64_t value)
{
    hwm_saved_error own = {0};
    hwm_error_save(&own, error);
    hwm_file_drain(file);
    return hwm_agree_on(file->comm, hwm_error_restore(&own), name, value);
}

static void share_settings(hwm_file *file, const hwm_info *hints)
{
    int before = file->settings.aggregator_count;
    if (is_first(file)) hwm_settings_apply(&file->settings, hints, &file->descriptor, file->comm->group);
    hwm_bcast(file->comm, &file->settings, sizeof file->settings, 0);
    if (file->settings.aggregator_count == before) return;
    free(file->aggregators);
    file->aggregators = hwm_choose_aggregators(file->comm->group, file->settings.aggregator_count);
}

/* Devices are numbered by each node, so only inodes can be compared; and some network file systems make those up, so
 * another node is trusted if it gives the same name there. */
static int require_same_file(const hwm_file *file, int error)
{
    const hwm_descriptor *own = &file->descriptor;
    struct {
        uint64_t inode;
        char name[256]; /* its end */
    } first = {.inode = own->inode};
    size_t length = strlen(own->name);
    const char *name = own->name + (length < sizeof first.name ? 0 : length + 1 - sizeof first.name);
    hwm_put_text(first.name, sizeof first.name, name);
    hwm_bcast(file->comm, &first, sizeof first, 0);
    if (error || first.inode == own->inode) return error;
    bool remote = hwm_boot_node_rank(file->comm->group->world_ranks[0]) < 0;
    if (remote && strcmp(name, first.name) == 0 && hwm_descriptor_system(own) < HWM_ON_LOCAL) return MPI_SUCCESS;
    return hwm_fail(MPI_ERR_NOT_SAME,
                    "\"%s\" is another file than rank 0's \"%s\": to give each rank its own, open it on MPI_COMM_SELF",
                    own->name, first.name);
}

/* Rank 0 goes first, so that only one creates the file. A rank that then misses it has another directory of that
 * name, as on a node's own disk, and must not write a file of its own there. */
static int open_everywhere(hwm_file *file, const char *name, const hwm_info *hints, int64_t *start)
{
    int error = MPI_SUCCESS;
    if (is_first(file)) {
        error = hwm_descriptor_open(&file->descriptor, name, file->amode, hwm_hinted_permissions(hints), true);
        if (!error && file->amode & MPI_MODE_APPEND) error = hwm_descriptor_size(&file->descriptor, start);
    }
    error = hwm_agree(file->comm, error);
    if (error) return error;
    if (!is_first(file)) error = hwm_descriptor_open(&file->descriptor, name, file->amode, 0, false);
    if (error == MPI_ERR_NO_SUCH_FILE)
        hwm_fail(error, "%s, although rank 0 has it: all ranks must see the same file", hwm_failure_text(error));
    return hwm_agree(file->comm, require_same_file(file, error));
}

/* A parallel file system is asked only once. But a disk that is local to rank 0 may be exported to the others. */
static hwm_file_system common_system(const hwm_file *file)
{
    int system = is_first(file) ? hwm_descriptor_system(&file->descriptor) : HWM_ON_OTHER;
    hwm_bcast(file->comm, &system, sizeof system, 0);
    if (system < HWM_ON_LOCAL) return system;
    system = hwm_descriptor_system(&file->descriptor);
    hwm_allreduce(file->comm, &system, 1, MPI_INT, HWM_MIN);
    return system;
}

static void name_communicator(hwm_comm *comm, const char *name)
{
    const char *slash = strrchr(name, '/');
    snprintf(comm->name, sizeof comm->name, "the file \"%.48s\"", slash ? slash + 1 : name);
}

int hwm_file_open(hwm_comm *comm, int error, const char *name, int amode, const hwm_info *hints,
                  hwm_errhandler *errhandler, hwm_file **file)
{
    hwm_comm *own;
    int64_t start = 0;
    error = hwm_agree_on(comm, error, "amode", amode);
    if (!error) error = hwm_comm_duplicate(comm, &own);
    if (error) return error;
    hwm_file *made = hwm_allocate(1, sizeof *made);
    *made = (hwm_file){.object.references = 1, .comm = own, .descriptor.number = -1, .amode = amode};
    hwm_list_init(&made->collectives);
    name_communicator(own, name);
    hwm_errhandler_release(own->errhandler);
    own->errhandler = hwm_errhandler_retain(errhandler);
    error = open_everywhere(made, name, hints, &start);
    if (error) {
        hwm_file_release(made);
        return error;
    }
    made->descriptor.system = common_system(made);
    hwm_view_init(&made->view, 0, &hwm_byte, &hwm_byte, hwm_datarep_find("native"), true);
    share_settings(made, hints);
    made->position = hwm_shared_pointer_create(&made->shared, own, start);
    own->object.handle = hwm_object_publish(&made->object, HWM_KIND_FILE);
    *file = made;
    return MPI_SUCCESS;
}

int hwm_file_close(hwm_file *file)
{
    hwm_file_drain(file);
    int error = hwm_agree(file->comm, hwm_descriptor_close(&file->descriptor));
    if (file->amode & MPI_MODE_DELETE_ON_CLOSE) {
        int removal = is_first(file) ? hwm_file_remove(file->descriptor.removal_path) : MPI_SUCCESS;
        error = hwm_agree(file->comm, error ? error : removal);
    }
    hwm_shared_pointer_destroy(&file->shared);
    hwm_object_retire(&file->object);
    return error;
}

void hwm_file_release(hwm_file *file)
{
    if (--file->object.references > 0) return;
    file->comm->object.handle = NULL;
    hwm_comm_release(file->comm);
    hwm_descriptor_free(&file->descriptor);
    hwm_view_release(&file->view);
    free(file->aggregators);
    free(file);
}

int hwm_file_set_hints(hwm_file *file, int error, const hwm_info *hints)
{
    error = meet(file, error, "", 0);
    if (!error) share_settings(file, hints);
    return error;
}

/* Collective. Rank 0 resets the shared pointer before any rank can use it again. */
static int restart_pointers(hwm_file *file, int64_t *displacement)
{
    int64_t shared = is_first(file) ? hwm_shared_pointer_set(&file->shared, 0) : 0;
    hwm_bcast(file->comm, &shared, sizeof shared, 0);
    file->position = 0;
    if (*displacement != MPI_DISPLACEMENT_CURRENT) return MPI_SUCCESS;
    return hwm_view_byte_offset(&file->view, shared, displacement);
}

int hwm_file_set_view(hwm_file *file, int error, hwm_view *view, const hwm_info *hints)
{
    error = meet(file, error, "", 0);
    if (!error) {
        share_settings(file, hints);
        error = restart_pointers(file, &view->displacement);
    }
    hwm_view_release(error ? view : &file->view);
    if (!error) file->view = *view;
    return error;
}

static int change_size(hwm_file *file, int error, int64_t bytes, int (*change)(const hwm_descriptor *, int64_t))
{
    error = meet(file, error, "size", bytes);
    return error ? error : hwm_agree(file->comm, is_first(file) ? change(&file->descriptor, bytes) : MPI_SUCCESS);
}

int hwm_file_resize(hwm_file *file, int error, int64_t bytes)
{
    return change_size(file, error, bytes, hwm_descriptor_resize);
}

int hwm_file_preallocate(hwm_file *file, int error, int64_t bytes)
{
    return change_size(file, error, bytes, hwm_descriptor_reserve);
}

/* Aggregators hold other ranks' data, so no rank may return before all have stored theirs. */
int hwm_file_sync(hwm_file *file)
{
    hwm_file_drain(file);
    int depth = hwm_lock_suspend(), error = hwm_descriptor_sync(&file->descriptor);
    hwm_lock_resume(depth);
    return hwm_agree(file->comm, error);
}

static int require_locks(const hwm_descriptor *descriptor)
{
    int error = hwm_descriptor_lock(descriptor, (hwm_file_range){0, 1}, descriptor->writable);
    if (!error) return hwm_descriptor_unlock(descriptor);
    return hwm_fail(MPI_ERR_UNSUPPORTED_OPERATION, "atomic mode needs a file system with locks: %s",
                    hwm_failure_text(error));
}

int hwm_file_set_atomicity(hwm_file *file, bool atomic)
{
    int error = meet(file, atomic && is_first(file) ? require_locks(&file->descriptor) : MPI_SUCCESS, "flag", atomic);
    if (!error) file->atomic = atomic;
    return error;
}

static int seek(const hwm_file *file, int64_t *position, int64_t offset, int whence)
{
    int64_t origin = whence == MPI_SEEK_CUR ? *position : 0, target;
    if (whence == MPI_SEEK_END) {
        int error = hwm_descriptor_size(&file->descriptor, &origin);
        if (error) return error;
        origin = hwm_view_end(&file->view, origin);
    }
    if (__builtin_add_overflow(origin, offset, &target) || target < 0)
        return hwm_fail(MPI_ERR_ARG, "offset = %lld from position %lld lies outside the view", (long long)offset,
                        (long long)origin);
    *position = target;
    return MPI_SUCCESS;
}

int hwm_file_seek(hwm_file *file, int64_t offset, int whence)
{
    return seek(file, &file->position, offset, whence);
}

int hwm_file_seek_shared(hwm_file *file, int error, int64_t offset, int whence)
{
    error = meet(file, error, "offset", offset);
    if (error) return error;
    if (is_first(file)) {
        int64_t position = hwm_shared_pointer_add(&file->shared, 0);
        error = seek(file, &position, offset, whence);
        hwm_shared_pointer_set(&file->shared, position);
    }
    return hwm_agree_on(file->comm, error, "whence", whence);
}

int hwm_file_require_access(const hwm_file *file, bool writes)
{
    if (!(file->amode & (writes ? MPI_MODE_RDONLY : MPI_MODE_WRONLY))) return MPI_SUCCESS;
    return hwm_fail(writes ? MPI_ERR_READ_ONLY : MPI_ERR_ACCESS, "\"%s\" was opened with %s", file->descriptor.name,
                    writes ? "MPI_MODE_RDONLY" : "MPI_MODE_WRONLY");
}
