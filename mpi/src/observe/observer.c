#include "observe/observer.h"

enum { DEEPEST = 8 }; /* calls nested further are not seen */

bool hwm_observed;
static hwm_observer *observers;
static bool needs_callers;
static _Thread_local hwm_site sites[DEEPEST];
static _Thread_local int depth;

void hwm_observe(hwm_observer *observer)
{
    observer->next = observers;
    observers = observer;
    hwm_observed = true;
    needs_callers |= !observer->ignores_callers;
}

hwm_site hwm_observed_site(void)
{
    return depth ? sites[(depth < DEEPEST ? depth : DEEPEST) - 1] : (hwm_site){"MPI", NULL};
}

void hwm_locked_call_begin(hwm_site site)
{
    hwm_lock();
    if (!hwm_observed || ++depth > DEEPEST) return;
    int level = depth - 1;
    sites[level] = (hwm_site){site.name, needs_callers ? hwm_site_outside(site.caller) : NULL};
    for (const hwm_observer *each = observers; each; each = each->next)
        if (each->enter) each->enter(&sites[level], level);
}

void hwm_locked_call_end(int error)
{
    if (hwm_observed && depth > 0) {
        for (const hwm_observer *each = observers; each && depth <= DEEPEST; each = each->next)
            if (each->leave) each->leave(&sites[depth - 1], depth - 1, error);
        depth--;
    }
    hwm_unlock();
}
