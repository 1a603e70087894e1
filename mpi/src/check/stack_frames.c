#include "check/stack_frames.h"

#include <pthread.h>
#include <stdlib.h>
#include <unwind.h>

typedef struct watched_frame {
    hwm_link link, watches;
    hwm_stack_frame frame;
    pthread_t thread;
} watched_frame;

static hwm_link watched = {&watched, &watched};

/* On a stack that the program allocated, such as a coroutine's, nothing counts as on the stack. */
bool hwm_on_stack(uintptr_t address)
{
    static _Thread_local struct {
        void *low;
        size_t bytes;
        bool asked;
    } stack;
    pthread_attr_t attributes;
    if (!stack.asked && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &stack.low, &stack.bytes);
        pthread_attr_destroy(&attributes);
    }
    stack.asked = true;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0), low = (uintptr_t)stack.low;
    return low <= here && here <= address && address < low + stack.bytes;
}

typedef struct search {
    uintptr_t address;
    hwm_stack_frame frame;
} search;

/* An unwind context has a function's next instruction, and the top of the frame that it called. */
static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *state)
{
    search *wanted = state;
    uintptr_t top = _Unwind_GetCFA(context), next = _Unwind_GetIP(context);
    if (top <= wanted->address) {
        wanted->frame.resume = next;
        return _URC_NO_REASON;
    }
    wanted->frame.top = top;
    wanted->frame.returning = next;
    return _URC_END_OF_STACK;
}

hwm_stack_frame hwm_stack_frame_of(uintptr_t address)
{
    search wanted = {.address = address};
    _Unwind_Backtrace(step, &wanted);
    return wanted.frame;
}

static bool is_same(hwm_stack_frame first, hwm_stack_frame second)
{
    return first.top == second.top && first.returning == second.returning;
}

static watched_frame *entry_for(hwm_stack_frame frame)
{
    for (hwm_link *link = watched.next; link != &watched; link = link->next) {
        watched_frame *entry = HWM_CONTAINER(link, watched_frame, link);
        if (is_same(entry->frame, frame)) return entry;
    }
    watched_frame *entry = hwm_allocate(1, sizeof *entry);
    *entry = (watched_frame){.frame = frame, .thread = pthread_self()};
    hwm_list_init(&entry->watches);
    hwm_list_append(&watched, &entry->link);
    return entry;
}

void hwm_frame_watch_begin(hwm_frame_watch *watch, const hwm_runs *runs, const char *description)
{
    if (runs->count == 0 || !hwm_looks_for(HWM_FINDING_STACK_FRAME)) return;
    uintptr_t address = runs->each[0].low;
    if (!hwm_on_stack(address)) address = runs->each[runs->count - 1].low;
    hwm_stack_frame frame = hwm_on_stack(address) ? hwm_stack_frame_of(address) : (hwm_stack_frame){0};
    if (!frame.top) return;
    *watch = (hwm_frame_watch){.frame = entry_for(frame), .site = hwm_rank_site_here(), .description = description};
    hwm_list_append(&watch->frame->watches, &watch->link);
}

void hwm_frame_watch_end(hwm_frame_watch *watch)
{
    watched_frame *entry = watch->frame;
    if (!entry) return;
    watch->frame = NULL;
    hwm_list_remove(&watch->link);
    if (!hwm_list_empty(&entry->watches)) return;
    hwm_list_remove(&entry->link);
    free(entry);
}

void hwm_frames_verify(void)
{
    if (hwm_list_empty(&watched) || !hwm_on_stack((uintptr_t)__builtin_frame_address(0))) return;
    for (hwm_link *link = watched.next; link != &watched; link = link->next) {
        const watched_frame *entry = HWM_CONTAINER(link, watched_frame, link);
        if (!pthread_equal(entry->thread, pthread_self())) continue;
        /* Unwinding stops at code without unwind tables, and the frame may then still exist. */
        hwm_stack_frame found = hwm_stack_frame_of(entry->frame.top - 1);
        if (!found.top || is_same(found, entry->frame)) continue;
        const hwm_frame_watch *watch = HWM_CONTAINER(entry->watches.next, hwm_frame_watch, link);
        HWM_REPORT_FATAL(HWM_FINDING_STACK_FRAME, watch->site, HWM_NO_SITE,
                         "the buffer is in the stack frame of a function that returned before %s; seen in %s",
                         watch->description, hwm_rank_site_text(hwm_rank_site_here()).text);
    }
}
