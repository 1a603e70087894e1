#include "observe/user_code.h"

#include "util/base.h"

#ifdef HWM_HAVE_DW
#include "observe/debug_info.h"
#endif

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unwind.h>

typedef enum code_kind { WITHOUT_LINES, OF_SYSTEM, OF_USER, KINDS = 4 } code_kind;

#ifdef HWM_HAVE_DW
/* libdw keeps a table of some 200 KB on the stack, which a coroutine or a small thread may lack. */
static bool has_stack_to_spare(void)
{
    enum { NEEDED = 512 << 10 };
    pthread_attr_t attributes;
    void *low;
    size_t bytes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
    pthread_attr_getstack(&attributes, &low, &bytes);
    pthread_attr_destroy(&attributes);
    uintptr_t spare = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)low;
    return spare >= NEEDED && spare < bytes;
}

static code_kind look_up(uintptr_t address)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Dwfl *files;
    if (!has_stack_to_spare()) return WITHOUT_LINES;
    pthread_mutex_lock(&lock);
    Dwfl_Module *module = files ? hwm_dw.dwfl_addrmodule(files, address) : NULL;
    if (!module) { /* its library may be new */
        if (files) hwm_dw.dwfl_end(files);
        files = hwm_debug_open(0);
        module = files ? hwm_dw.dwfl_addrmodule(files, address) : NULL;
    }
    hwm_source_line line = module ? hwm_debug_line(module, address, false) : (hwm_source_line){0};
    code_kind kind = !line.file ? WITHOUT_LINES : hwm_is_system_header(line.file) ? OF_SYSTEM : OF_USER;
    pthread_mutex_unlock(&lock);
    return kind;
}
#else
static code_kind look_up(uintptr_t address)
{
    (void)address;
    return WITHOUT_LINES;
}
#endif

static size_t hash_of(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15 >> 32;
}

/* Of a return address. */
static code_kind kind_of(const void *caller)
{
    enum { SLOTS = 1 << 16, MAX_PROBES = 64 };
    static _Atomic uint64_t known[SLOTS]; /* KINDS times the address, plus its kind */
    uint64_t address = (uintptr_t)caller;
    for (size_t probe = 0; address && probe < MAX_PROBES; probe++) {
        _Atomic uint64_t *slot = &known[(hash_of(address) + probe) % SLOTS];
        uint64_t entry = *slot;
        if (!entry) {
            int error = errno; /* the program may be about to read it */
            *slot = entry = address * KINDS + look_up(address - 1);
            errno = error;
        }
        if (entry / KINDS == address) return entry % KINDS;
    }
    return WITHOUT_LINES;
}

/* A saved return address may have a signature in its top bits. */
__attribute__((no_sanitize("address"))) static const uintptr_t *slot_between(uintptr_t low, uintptr_t high,
                                                                             const void *address)
{
    for (const uintptr_t *slot = (const uintptr_t *)high - 1; (uintptr_t)slot >= low; slot--)
        if ((uint64_t)(*slot ^ (uintptr_t)address) << 16 == 0) return slot;
    return NULL;
}

typedef struct search {
    struct hwm_known_caller found;
    uintptr_t bottom; /* of the frame below, once the search has passed the caller's */
} search;

/* An unwind context has a function's next instruction, and the top of the frame that it called. */
static _Unwind_Reason_Code stop_at_user(struct _Unwind_Context *context, void *state)
{
    search *so_far = state;
    const void *address = (const void *)_Unwind_GetIP(context);
    if (so_far->bottom && kind_of(address) == OF_USER) {
        so_far->found.user = address;
        so_far->found.slot = slot_between(so_far->bottom, _Unwind_GetCFA(context), address);
        return _URC_END_OF_STACK;
    }
    if (so_far->bottom || address == so_far->found.caller) so_far->bottom = _Unwind_GetCFA(context);
    return _URC_NO_REASON;
}

static struct hwm_known_caller search_stack(const void *caller)
{
    search so_far = {.found = {.caller = caller, .user = caller}};
    _Unwind_Backtrace(stop_at_user, &so_far);
    return so_far.found;
}

const void *hwm_user_caller(const void *caller)
{
    return kind_of(caller) == OF_SYSTEM ? search_stack(caller).user : caller;
}

__attribute__((no_sanitize("address"))) static uintptr_t word_at(const uintptr_t *slot)
{
    return slot ? *slot : 0;
}

static struct hwm_known_caller *entry_for_word(hwm_caller_cache *cache, size_t hash, uintptr_t word)
{
    return &cache->by_word[(hash + hash_of(word)) % (sizeof cache->by_word / sizeof *cache->by_word)];
}

/* An instruction that runs at the same depth of the stack as before, under the same return address in the same slot,
 * was reached by the same call of the user's. Several calls often take turns in one slot. */
const void *hwm_cached_user_caller(hwm_caller_cache *cache, const void *caller)
{
    if (kind_of(caller) != OF_SYSTEM) return caller;
    const void *frame = __builtin_frame_address(0);
    size_t hash = hash_of((uintptr_t)caller ^ (uintptr_t)frame << 16);
    struct hwm_known_caller *latest = &cache->by_frame[hash % (sizeof cache->by_frame / sizeof *cache->by_frame)];
    if (latest->caller == caller && latest->frame == frame) {
        uintptr_t word = word_at(latest->slot);
        const struct hwm_known_caller *known = entry_for_word(cache, hash, word);
        if (known->caller == caller && known->frame == frame && known->slot == latest->slot && known->word == word)
            return known->user;
    }
    *latest = search_stack(caller);
    latest->frame = frame;
    latest->word = word_at(latest->slot);
    *entry_for_word(cache, hash, latest->word) = *latest;
    return latest->user;
}
