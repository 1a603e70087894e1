/* One-sided communication: windows and their memory. */
#include "api/result.h"
#include "api/window_call.h"
#include "object/attribute.h"
#include "rma/epoch.h"
#include "rma/progress_thread.h"
#include "rma/ranges.h"
#include "util/text.h"

#include <stdlib.h>

static const hwm_info *arg_hints(hwm_call *call, MPI_Info info)
{
    if (call->error || info == MPI_INFO_NULL) return NULL;
    const hwm_info *found = hwm_info_find(info);
    return found ? found : hwm_arg_object(call, "info", info, HWM_KIND_INFO);
}

static void arg_size(hwm_call *call, MPI_Aint size)
{
    HWM_REQUIRE(call, size >= 0, MPI_ERR_SIZE, "size = %zd is negative", size);
}

int PMPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *baseptr)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const hwm_info *hints = arg_hints(&call, info);
    arg_size(&call, size);
    bool valid = hwm_arg_pointer(&call, "baseptr", baseptr);
    return hwm_leave(&call, valid ? hwm_memory_allocate(size, hints, false, baseptr) : call.error);
}
HWM_ALIAS(Alloc_mem);

int PMPI_Free_mem(void *base)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    HWM_REQUIRE(&call, !base || hwm_memory_free(base), MPI_ERR_BASE,
                "base = %p did not come from MPI_Alloc_mem, or has been freed", base);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Free_mem);

/* `memory` is the base for MPI_Win_create, and where the base goes for the calls that allocate. */
static int create(hwm_site site, int flavor, void *memory, MPI_Aint size, MPI_Aint disp_unit, MPI_Info info,
                  MPI_Comm comm, MPI_Win *win)
{
    hwm_call call = hwm_enter(site, comm);
    bool allocates = flavor == MPI_WIN_FLAVOR_ALLOCATE || flavor == MPI_WIN_FLAVOR_SHARED;
    HWM_REQUIRE(&call, !call.comm->is_inter, MPI_ERR_COMM, "a window cannot be made on an inter-communicator");
    const hwm_info *hints = arg_hints(&call, info);
    arg_size(&call, size);
    HWM_REQUIRE(&call, disp_unit > 0, MPI_ERR_DISP, "disp_unit = %zd is not positive", disp_unit);
    if (allocates) hwm_arg_pointer(&call, "baseptr", memory);
    HWM_REQUIRE(&call, memory || !size, MPI_ERR_BASE, "base is NULL, but size = %zd", size);
    if (!hwm_arg_pointer(&call, "win", win)) return hwm_leave(&call, call.error);

    if (hwm_is_checked(&call)) hwm_check_collective_order(call.comm, HWM_BLOCKING, 0);
    hwm_win *window;
    int error = hwm_win_create(call.comm, flavor, allocates ? NULL : memory, size, disp_unit, hints, &window);
    *win = error ? MPI_WIN_NULL : window->object.handle;
    if (!error && hwm_checking) hwm_check_window(window);
    if (!error && allocates) *(void **)memory = window->base;
    if (!error && window->needs_progress_thread) {
        if (!call.locked) hwm_lock();
        call.locked = true;
        hwm_progress_thread_retain();
    }
    return hwm_leave(&call, error);
}

int PMPI_Win_create(void *base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    return create(HWM_HERE, MPI_WIN_FLAVOR_CREATE, base, size, disp_unit, info, comm, win);
}
HWM_ALIAS(Win_create);

int PMPI_Win_create_c(void *base, MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    return create(HWM_HERE, MPI_WIN_FLAVOR_CREATE, base, size, disp_unit, info, comm, win);
}
HWM_ALIAS(Win_create_c);

#define DEFINE_ALLOCATOR(name, unit_type, flavor)                                                                  \
    int PMPI_##name(MPI_Aint size, unit_type disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr, MPI_Win *win) \
    {                                                                                                              \
        return create(HWM_HERE, flavor, baseptr, size, disp_unit, info, comm, win);                                \
    }                                                                                                              \
    HWM_ALIAS(name)

DEFINE_ALLOCATOR(Win_allocate, int, MPI_WIN_FLAVOR_ALLOCATE);
DEFINE_ALLOCATOR(Win_allocate_c, MPI_Aint, MPI_WIN_FLAVOR_ALLOCATE);
DEFINE_ALLOCATOR(Win_allocate_shared, int, MPI_WIN_FLAVOR_SHARED);
DEFINE_ALLOCATOR(Win_allocate_shared_c, MPI_Aint, MPI_WIN_FLAVOR_SHARED);

int PMPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    return create(HWM_HERE, MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1, info, comm, win);
}
HWM_ALIAS(Win_create_dynamic);

int PMPI_Win_free(MPI_Win *win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_pointer(&call, "win", win) ? hwm_arg_window(&call, *win) : NULL;
    if (!call.error) call.error = hwm_win_require_idle(window);
    if (!call.error) call.error = hwm_attributes_clear(&window->attributes, *win);
    if (call.error) return hwm_leave(&call, call.error);
    bool needs_progress_thread = window->needs_progress_thread;
    if (window->check) hwm_check_window_free(window);
    hwm_win_free(window);
    if (needs_progress_thread) hwm_progress_thread_release();
    *win = MPI_WIN_NULL;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Win_free);

static hwm_win *arg_dynamic_window(hwm_call *call, MPI_Win win)
{
    hwm_win *window = hwm_arg_window(call, win);
    HWM_REQUIRE(call, window->flavor == MPI_WIN_FLAVOR_DYNAMIC, MPI_ERR_RMA_FLAVOR,
                "the window was not made by MPI_Win_create_dynamic");
    return window;
}

int PMPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = arg_dynamic_window(&call, win);
    arg_size(&call, size);
    if (call.error || (!base && !size)) return hwm_leave(&call, call.error);
    hwm_range *range = hwm_allocate(1, sizeof *range);
    *range = (hwm_range){(uintptr_t)base, size};
    HWM_REQUIRE(&call, hwm_ranges_add(&window->attached, range), MPI_ERR_RMA_ATTACH,
                "the %zd bytes at %p overlap memory that is attached already", size, base);
    if (!call.error && window->check) hwm_expose_attached(window, *range);
    if (call.error) free(range);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Win_attach);

int PMPI_Win_detach(MPI_Win win, const void *base)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = arg_dynamic_window(&call, win);
    hwm_range *range = call.error ? NULL : hwm_ranges_find(&window->attached, (uintptr_t)base);
    HWM_REQUIRE(&call, range ? range->start == (uintptr_t)base : !base, MPI_ERR_BASE,
                "base = %p was not given to MPI_Win_attach", base);
    if (!call.error && range) {
        if (window->check) hwm_withdraw_attached(window, *range);
        hwm_ranges_remove(&window->attached, range);
        free(range);
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Win_detach);

static int first_with_memory(const hwm_win *window)
{
    for (int rank = 0; rank < window->comm->size; rank++)
        if (window->targets[rank].part.size) return rank;
    return 0;
}

/* Works on the other static kinds too, where a part that cannot be mapped has size 0. */
static int shared_query(hwm_site site, MPI_Win win, int rank, MPI_Aint *size, hwm_count_slot disp_unit, void *baseptr)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_win *window = hwm_arg_window(&call, win);
    HWM_REQUIRE(&call, window->flavor != MPI_WIN_FLAVOR_DYNAMIC, MPI_ERR_RMA_FLAVOR, "the window is dynamic");
    hwm_arg_target(&call, window, "rank", rank);
    if (!hwm_arg_pointer(&call, "size", size) || !hwm_arg_pointer(&call, "baseptr", baseptr))
        return hwm_leave(&call, call.error);
    if (rank == MPI_PROC_NULL) rank = first_with_memory(window);
    char *base = *(char **)baseptr = hwm_win_map(window, rank);
    *size = base ? window->targets[rank].part.size : 0;
    hwm_count_slot_write(&call, disp_unit, window->targets[rank].part.disp_unit);
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *disp_unit, void *baseptr)
{
    return shared_query(HWM_HERE, win, rank, size, HWM_SLOT(disp_unit), baseptr);
}
HWM_ALIAS(Win_shared_query);

int PMPI_Win_shared_query_c(MPI_Win win, int rank, MPI_Aint *size, MPI_Aint *disp_unit, void *baseptr)
{
    return shared_query(HWM_HERE, win, rank, size, HWM_SLOT(disp_unit), baseptr);
}
HWM_ALIAS(Win_shared_query_c);

int PMPI_Win_get_group(MPI_Win win, MPI_Group *group)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const hwm_win *window = hwm_arg_window(&call, win);
    if (hwm_arg_pointer(&call, "group", group)) *group = hwm_group_get_handle(window->comm->group);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Win_get_group);

int PMPI_Win_set_info(MPI_Win win, MPI_Info info)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    const hwm_info *hints = arg_hints(&call, info);
    if (!call.error) hwm_win_set_hints(window, hints);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Win_set_info);

int PMPI_Win_get_info(MPI_Win win, MPI_Info *info_used)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const hwm_win *window = hwm_arg_window(&call, win);
    if (hwm_arg_pointer(&call, "info_used", info_used)) *info_used = hwm_info_copy(window->hints)->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Win_get_info);

int PMPI_Win_set_name(MPI_Win win, const char *win_name)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    if (hwm_arg_pointer(&call, "win_name", win_name)) hwm_put_text(window->name, sizeof window->name, win_name);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Win_set_name);

int PMPI_Win_get_name(MPI_Win win, char *win_name, int *resultlen)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const hwm_win *window = win == MPI_WIN_NULL ? NULL : hwm_arg_window(&call, win);
    if (hwm_arg_pointer(&call, "win_name", win_name) && hwm_arg_pointer(&call, "resultlen", resultlen))
        *resultlen = hwm_put_text(win_name, MPI_MAX_OBJECT_NAME, window ? window->name : "MPI_WIN_NULL");
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Win_get_name);
