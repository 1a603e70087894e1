/* The world model: starting and ending MPI with MPI_COMM_WORLD. */
#include "api/runtime.h"
#include "boot/boot.h"
#include "object/attribute.h"

#include <pthread.h>
#include <stdio.h>

static _Atomic hwm_phase world_phase;
static int thread_level;
static pthread_t main_thread;

static int initialise(hwm_site site, int required, int *provided)
{
    hwm_call call = hwm_enter_anytime(site);
    HWM_REQUIRE(&call, world_phase == HWM_BEFORE_INIT, MPI_ERR_OTHER, "MPI can be initialised only once");
    if (!hwm_arg_pointer(&call, "provided", provided)) return hwm_leave(&call, call.error);

    /* The standard asks for the lowest level that is at least the required one, or else the highest. */
    *provided = thread_level = required <= MPI_THREAD_SINGLE       ? MPI_THREAD_SINGLE
                               : required <= MPI_THREAD_FUNNELED   ? MPI_THREAD_FUNNELED
                               : required <= MPI_THREAD_SERIALIZED ? MPI_THREAD_SERIALIZED
                                                                   : MPI_THREAD_MULTIPLE;
    main_thread = pthread_self();
    if (hwm_runtime_open(&call, HWM_WORLD_MODEL, thread_level)) {
        hwm_comms_publish();
        world_phase = HWM_RUNNING;
    }
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Init(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    int provided;
    return initialise(HWM_HERE, MPI_THREAD_SINGLE, &provided);
}
HWM_ALIAS(Init);

int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    (void)argc, (void)argv;
    return initialise(HWM_HERE, required, provided);
}
HWM_ALIAS(Init_thread);

static hwm_call enter_world(hwm_site site)
{
    hwm_call call = hwm_enter_plain(site);
    HWM_REQUIRE(&call, world_phase == HWM_RUNNING, MPI_ERR_OTHER, "called %s; it does not apply to sessions",
                world_phase == HWM_BEFORE_INIT ? "before MPI_Init" : "after MPI_Finalize");
    return call;
}

int PMPI_Finalize(void)
{
    hwm_call call = enter_world(HWM_HERE);
    if (!call.error) call.error = hwm_attributes_clear(&hwm_self.attributes, MPI_COMM_SELF);
    if (!call.error) call.error = hwm_attributes_clear(&hwm_world.attributes, MPI_COMM_WORLD);
    if (call.error) return hwm_leave(&call, call.error);
    if (hwm_checking) hwm_check_collective_order(&hwm_world, HWM_BLOCKING, 0);
    hwm_runtime_close(&call, HWM_WORLD_MODEL, thread_level);
    hwm_comms_retire();
    world_phase = HWM_FINALIZED;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Finalize);

/* Takes no lock and checks nothing, so that it works from any thread in any state. */
int PMPI_Abort(MPI_Comm comm, int errorcode)
{
    (void)comm;
    hwm_boot_elect_reporter();
    fprintf(stderr, "MPI rank %d: MPI_Abort ends the job with code %d\n", hwm_this_job.rank, errorcode);
    hwm_boot_abort(errorcode);
}
HWM_ALIAS(Abort);

static int answer(hwm_call call, const char *name, int *result, int value)
{
    if (hwm_arg_pointer(&call, name, result)) *result = value;
    return hwm_leave(&call, MPI_SUCCESS);
}

/* These two take no lock either: other threads may ask while MPI_Init or MPI_Finalize holds it. */
int PMPI_Initialized(int *flag)
{
    return answer((hwm_call){.site = HWM_HERE}, "flag", flag, world_phase != HWM_BEFORE_INIT);
}
HWM_ALIAS(Initialized);

int PMPI_Finalized(int *flag)
{
    return answer((hwm_call){.site = HWM_HERE}, "flag", flag, world_phase == HWM_FINALIZED);
}
HWM_ALIAS(Finalized);

int PMPI_Query_thread(int *provided)
{
    return answer(enter_world(HWM_HERE), "provided", provided, thread_level);
}
HWM_ALIAS(Query_thread);

int PMPI_Is_thread_main(int *flag)
{
    return answer(enter_world(HWM_HERE), "flag", flag, pthread_equal(pthread_self(), main_thread) != 0);
}
HWM_ALIAS(Is_thread_main);
