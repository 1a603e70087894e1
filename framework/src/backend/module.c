#include "backend/module.h"

#include "backend/cache.h"
#include "backend/compiler.h"
#include "backend/module_object.h"
#include "core/options.h"

#include <halowave/compiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
enum { ISA_COUNT = HW_ISA_AVX512 + 1 };
#else
enum { ISA_COUNT = HW_ISA_PORTABLE + 1 };
#endif

/* About what each costs: a look-up on a network file system, and compiling a short kernel. */
static const double lookup_seconds = 0.005, compile_seconds = 0.08;

/* How far to go for the code. The ranks take the maximum, so one that says `never` decides for all. */
typedef enum { NOT_WORTH_IT, LOOK_UP, COMPILE, FORBIDDEN } effort;

typedef struct {
    hwi_source_function *source;
    const void *context;
    effort effort;
    bool must_store; /* otherwise a cache that cannot be written only costs the next run a compilation */
} request;

static char notice[2304];

const char *hw_compiler_notice(void)
{
    return *notice ? notice : NULL;
}

static void set_notice(const char *consequence)
{
    snprintf(notice, sizeof notice, "%s, because %s", consequence, hw_error_message());
}

static effort effort_for(const hw_options *options, double saved_seconds)
{
    if (options && options->compile) return options->compile == HWI_COMPILE_ALWAYS ? COMPILE : FORBIDDEN;
    return saved_seconds >= compile_seconds ? COMPILE : saved_seconds >= lookup_seconds ? LOOK_UP : NOT_WORTH_IT;
}

/* Loading runs none of the code, so it is safe for an instruction set that this processor lacks. */
static hw_status try_loading(hwi_bytes object)
{
    hwi_module *module;
    HW_TRY(hwi_object_load(object, &module));
    hwi_module_unload(module);
    return HW_OK;
}

/* The object's data are for free(), even on failure. They are NULL if it is neither cached nor worth compiling. */
static hw_status find_or_compile(const request *self, const char *source, const char *key, hw_isa isa,
                                 hwi_bytes *object)
{
    *object = hwi_cache_find(key);
    if (hwi_object_is_whole(*object) && try_loading(*object) == HW_OK) return HW_OK;
    free(object->data);
    *object = (hwi_bytes){0};
    if (self->effort != COMPILE) return HW_OK;
    HW_TRY(hwi_compiler_run(source, isa, object));
    HW_TRY(try_loading(*object));
    const hw_status stored = hwi_cache_store(key, *object);
    return self->must_store ? stored : HW_OK;
}

static hw_status obtain(const request *self, hw_isa isa, hwi_bytes *object, uint64_t *source_hash)
{
    char *source = self->source(self->context, isa), *key = source ? hwi_compiler_key(source, isa) : NULL;
    const hw_status status = key ? find_or_compile(self, source, key, isa, object) : hwi_out_of_memory("generated C");
    if (source) *source_hash = hwi_bytes_hash(source, strlen(source));
    free(key);
    free(source);
    return status;
}

/* Code made from another rank's text would give this rank wrong numbers. */
static hw_status check_source(const request *self, hw_isa isa, uint64_t source_hash)
{
    char *source = self->source(self->context, isa);
    if (!source) return hwi_out_of_memory("generated C");
    const bool same = hwi_bytes_hash(source, strlen(source)) == source_hash;
    free(source);
    return same ? HW_OK : hw_error_set(HW_ERR_ARGUMENT, "the ranks' texts differ. Give every rank the same.");
}

/* Rank 0 obtains the object and sends it to all. Collective, with the contract of find_or_compile. */
static hw_status share(MPI_Comm comm, const request *self, hw_isa isa, bool is_own_isa, hwi_bytes *object)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    uint64_t source_hash = 0;
    HW_TRY(hw_error_agree(comm, rank == 0 ? obtain(self, isa, object, &source_hash) : HW_OK));
    uint64_t facts[2] = {object->size, source_hash};
    MPI_Bcast(facts, 2, MPI_UINT64_T, 0, comm);
    if (facts[0] == 0) return HW_OK;
    hw_status status = HW_OK;
    if (rank != 0) {
        *object = (hwi_bytes){malloc(facts[0]), facts[0]};
        if (!object->data) status = hwi_out_of_memory("compiled code");
        if (object->data && is_own_isa) status = check_source(self, isa, facts[1]);
    }
    HW_TRY(hw_error_agree(comm, status));
    MPI_Bcast(object->data, (int)object->size, MPI_BYTE, 0, comm);
    return HW_OK;
}

/* Collective. Fails too if an object is not cached and not worth compiling. */
static hw_status load_on_all(MPI_Comm comm, const request *self, const int isa_is_used[], hw_isa own,
                             hwi_module **module)
{
    hw_status loaded = HW_OK;
    for (int isa = 0; isa < ISA_COUNT; isa++) {
        if (!isa_is_used[isa]) continue;
        hwi_bytes object = {0};
        const hw_status status = share(comm, self, isa, isa == (int)own, &object);
        const bool found = status == HW_OK && object.data;
        if (found && isa == (int)own) loaded = hwi_object_load(object, module);
        free(object.data);
        if (!found) return HW_ERR_FAILED;
    }
    return hw_error_agree(comm, loaded);
}

hwi_module *hwi_module_load(MPI_Comm comm, const hw_options *options, double saved_seconds, hwi_source_function *source,
                            const void *context)
{
    const hw_isa own = hw_options_isa(options);
    int wishes[1 + ISA_COUNT] = {effort_for(options, saved_seconds)}, *isa_is_used = wishes + 1;
    isa_is_used[own] = true;
    MPI_Allreduce(MPI_IN_PLACE, wishes, 1 + ISA_COUNT, MPI_INT, MPI_MAX, comm);
    const request self = {.source = source, .context = context, .effort = wishes[0]};
    if (self.effort == NOT_WORTH_IT || self.effort == FORBIDDEN) return NULL;
    hwi_module *module = NULL;
    if (load_on_all(comm, &self, isa_is_used, own, &module) == HW_OK) return module;
    if (self.effort == COMPILE) set_notice("expressions are interpreted, which is slower but gives the same results");
    hwi_module_unload(module);
    return NULL;
}

void hwi_module_cache(const hw_options *options, double saved_seconds, hwi_source_function *source, const void *context)
{
    const request self = {source, context, effort_for(options, saved_seconds), .must_store = true};
    hw_status status = HW_OK;
    for (int isa = 0; isa < ISA_COUNT && self.effort == COMPILE && status == HW_OK; isa++) {
        hwi_bytes object = {0};
        status = obtain(&self, isa, &object, &(uint64_t){0});
        free(object.data);
    }
    if (status != HW_OK) set_notice("nodes with no compiler will interpret the expressions, which is slower");
}
