/* A hook only widens its instruction's open run of bytes, and the run is checked as a whole when it closes. That is
 * exact, because all runs close before a clock changes or a buffer's operation begins or ends. */
#include "check/instrumentation.h"

#include "check/check.h"
#include "check/exposure.h"
#include "check/footprint.h"
#include "check/heap_blocks.h"
#include "check/node_state.h"
#include "check/order.h"
#include "check/watch.h"
#include "observe/user_code.h"

#include <pthread.h>
#include <stdlib.h>

#define RELAXED memory_order_relaxed

/* Never freed, since the hooks keep its address: a thread that ends leaves it to the next. */
typedef struct thread_state {
    hwm_open_run runs[HWM_OPEN_RUNS];
    uint16_t open[HWM_OPEN_RUNS]; /* their indices */
    _Atomic int open_count;
    int strand;
    bool in_use;
    struct thread_state *next;

    /* A hook runs before its load, so what an atomic or volatile load may have seen is acquired only before the
     * thread's next event. */
    hwm_run polled;         /* if it was watched */
    atomic_bool has_loaded; /* in a team */
    atomic_bool has_news;   /* it has done something since its last such store */

    hwm_caller_cache callers;
} thread_state;

static thread_state *threads;
static pthread_key_t thread_end;
static atomic_bool running;
static _Thread_local thread_state *self;
static _Thread_local bool busy; /* in a hook, which a signal's handler may interrupt */

static const void *address_of(hwm_instruction instruction)
{
    return (const void *)(uintptr_t)(instruction >> 1);
}

static void check_run(hwm_run run, hwm_instruction instruction, hwm_accessor by, int strand)
{
    static const char *const names[] = {"load", "store"};
    bool writes = instruction & 1;
    hwm_memory_access access = {
        .site = hwm_rank_site_of((hwm_site){names[writes], address_of(instruction)}),
        .manner = {.by = by, .writes = writes},
        .done = hwm_clock_now(strand),
    };
    hwm_footprints_check_instruction(run, access.site, writes, strand);
    for (hwm_window_bytes bytes; hwm_take_exposed(&run, &bytes);) hwm_race_check(bytes, &access, strand);
}

static void close_run(const thread_state *thread, hwm_open_run *run)
{
    hwm_instruction instruction = atomic_load_explicit(&run->instruction, RELAXED);
    atomic_store_explicit(&run->instruction, 0, RELAXED);
    check_run((hwm_run){atomic_load_explicit(&run->low, RELAXED), atomic_load_explicit(&run->high, RELAXED)},
              instruction, HWM_BY_INSTRUCTION, hwm_strand_after_merging(thread->strand));
}

/* Another thread cannot tell whether the load has happened yet, and so leaves it to be settled again. */
static void settle_loads(thread_state *thread)
{
    int strand = hwm_strand_after_merging(thread->strand);
    hwm_run run = thread->polled;
    for (hwm_window_bytes bytes; hwm_take_exposed(&run, &bytes);) hwm_race_poll(bytes, 0, strand);
    if (thread != self) return;
    thread->polled = (hwm_run){0};
    if (atomic_load_explicit(&thread->has_loaded, RELAXED) && hwm_in_team())
        hwm_clock_acquire(hwm_strand(), hwm_atomics_key());
    atomic_store_explicit(&thread->has_loaded, false, RELAXED);
}

static void flush_thread(thread_state *thread)
{
    for (int i = 0; i < thread->open_count; i++) close_run(thread, &thread->runs[thread->open[i]]);
    atomic_store_explicit(&thread->open_count, 0, RELAXED);
    settle_loads(thread);
}

void hwm_instrumentation_flush(void)
{
    if (!hwm_instrumented) return;
    HWM_HOLD_CHECK_LOCK;
    for (thread_state *thread = threads; thread; thread = thread->next) flush_thread(thread);
    if (self) atomic_store_explicit(&self->has_news, true, RELAXED);
}

static void end_thread(void *state)
{
    HWM_HOLD_CHECK_LOCK;
    if (running) flush_thread(state);
    self->in_use = false;
    busy = true; /* for good: later destructors are not checked */
}

static void adopt_thread(void)
{
    HWM_HOLD_CHECK_LOCK;
    for (self = threads; self && self->in_use;) self = self->next;
    if (!self) {
        self = aligned_alloc(_Alignof(thread_state), sizeof *self);
        if (!self) hwm_die("--check has no memory for a thread's loads and stores");
        memset(self, 0, sizeof *self);
        self->next = threads;
        threads = self;
    }
    memset(&self->callers, 0, sizeof self->callers);
    self->in_use = true;
    self->has_news = true;
    pthread_setspecific(thread_end, self);
}

/* What the program's callbacks do inside the library, as an operation does to a pending buffer, is not checked. */
static bool enter_hook(void)
{
    if (!running || busy || hwm_lock_is_held()) return false;
    busy = true;
    if (!self) adopt_thread();
    return true;
}

/* What a function from a system header does counts as done by the user's call that led there. */
static hwm_instruction attribute_to_user(hwm_instruction instruction)
{
    uintptr_t caller = (uintptr_t)hwm_cached_user_caller(&self->callers, address_of(instruction));
    return (hwm_instruction)caller << 1 | (instruction & 1);
}

static void start_run(size_t index, hwm_run bytes, hwm_instruction instruction)
{
    HWM_HOLD_CHECK_LOCK;
    self->strand = hwm_strand();
    settle_loads(self);
    hwm_open_run *run = &self->runs[index];
    if (atomic_load_explicit(&run->instruction, RELAXED))
        close_run(self, run);
    else
        self->open[self->open_count++] = index;
    atomic_store_explicit(&run->low, bytes.low, RELAXED);
    atomic_store_explicit(&run->high, bytes.high, RELAXED);
    atomic_store_explicit(&run->instruction, instruction, RELAXED);
    atomic_store_explicit(&self->has_news, true, RELAXED);
}

/* The hooks never find a run that is attributed to a call, so each access comes here, where the call is known. */
static hwm_open_run *open_run(uintptr_t address, size_t bytes, hwm_instruction instruction)
{
    hwm_run run = {address, address + bytes};
    if (!hwm_is_watched(run) || !enter_hook()) return NULL;
    hwm_instruction attributed = attribute_to_user(instruction);
    size_t index = hwm_open_run_index(attributed == instruction ? instruction : instruction ^ (attributed >> 1 << 4));
    if (!hwm_open_run_widen(&self->runs[index], address, bytes, attributed)) start_run(index, run, attributed);
    busy = false;
    return self->runs;
}

static void check_synchronising_access(hwm_run run, hwm_instruction instruction, bool watched, bool loads)
{
    HWM_HOLD_CHECK_LOCK;
    bool stores = instruction & 1;
    int strand = self->strand = hwm_strand();
    if (stores)
        hwm_instrumentation_flush();
    else
        flush_thread(self);
    if (watched) check_run(run, instruction, HWM_BY_VOLATILE_INSTRUCTION, strand);
    if (watched && loads) self->polled = run;
    for (hwm_window_bytes bytes; stores && hwm_take_exposed(&run, &bytes);)
        hwm_clock_release(strand, hwm_flag_key(bytes.owner));
    if (stores && strand) hwm_clock_release(strand, hwm_atomics_key());
    atomic_store_explicit(&self->has_news, !stores, RELAXED);
}

/* Threads that spin or count on memory that is not watched seldom need the lock. */
static void synchronise(uintptr_t address, size_t bytes, hwm_instruction instruction, bool loads)
{
    hwm_run run = {address, address + bytes};
    bool watched = hwm_is_watched(run), in_team = hwm_in_team();
    if ((!watched && !in_team) || !enter_hook()) return;
    if (watched || atomic_load_explicit(&self->open_count, RELAXED) ||
        (instruction & 1 && atomic_load_explicit(&self->has_news, RELAXED)))
        check_synchronising_access(run, watched ? attribute_to_user(instruction) : instruction, watched, loads);
    if (loads && in_team) atomic_store_explicit(&self->has_loaded, true, RELAXED);
    busy = false;
}

static void check_free(hwm_run block, hwm_instruction instruction)
{
    HWM_HOLD_CHECK_LOCK;
    hwm_instrumentation_flush();
    hwm_footprints_check_free(block, hwm_rank_site_of((hwm_site){"free", address_of(instruction)}), hwm_strand());
}

/* The allocator orders threads unseen, when one gets what another has freed. */
static void before_free(void *memory, size_t bytes, uintptr_t function, hwm_instruction instruction)
{
    if (running && hwm_in_team()) hwm_footprints_forget_closed();
    if (!memory || !enter_hook()) return;
    hwm_run block = {(uintptr_t)memory, (uintptr_t)memory + (bytes ? bytes : hwm_heap_block_bytes(memory, function))};
    if (hwm_is_watched(block)) check_free(block, attribute_to_user(instruction));
    busy = false;
}

static bool fork_team(void)
{
    return running && hwm_team_fork();
}

static void join_team(void)
{
    hwm_team_join();
    hwm_footprints_forget_closed();
}

const hwm_checker *hwm_check_connect_hooks(void)
{
    static const hwm_checker checker = {hwm_watched, open_run,       synchronise, before_free,
                                        fork_team,   hwm_team_enter, join_team,   hwm_team_event};
    if (!hwm_check_is_enabled()) return NULL;
    hwm_instrumented = true;
    if (running) hwm_own_checks->instrumented = true;
    return &checker;
}

/* The child of a fork has none of the other threads, one of which may hold the lock. */
static void stop_in_child(void)
{
    running = false;
}

void hwm_instrumentation_start(void)
{
    pthread_key_create(&thread_end, end_thread);
    pthread_atfork(NULL, NULL, stop_in_child);
    running = true;
    hwm_own_checks->instrumented = hwm_instrumented;
}

void hwm_instrumentation_stop(void)
{
    hwm_instrumentation_flush();
    running = false;
    pthread_key_delete(thread_end);
}
