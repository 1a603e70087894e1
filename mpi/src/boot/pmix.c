/* Uses only calls and structures that all versions of PMIx share; its convenience macros call into the library. */
#include "boot/pmi.h"

#ifdef HWM_HAVE_PMIX

#include "util/library.h"

#include <pmix.h>
#include <stdlib.h>
#include <string.h>

static struct {
    HWM_FUNCTION_POINTER(PMIx_Init);
    HWM_FUNCTION_POINTER(PMIx_Put);
    HWM_FUNCTION_POINTER(PMIx_Commit);
    HWM_FUNCTION_POINTER(PMIx_Fence);
    HWM_FUNCTION_POINTER(PMIx_Get);
    HWM_FUNCTION_POINTER(PMIx_Finalize);
    HWM_FUNCTION_POINTER(PMIx_Abort);
} client;

static pmix_proc_t self;
static bool uncommitted;

/* The caller frees the value. NULL if there is none. */
static pmix_value_t *look_up(pmix_rank_t rank, const char *key)
{
    pmix_proc_t owner = self;
    owner.rank = rank;
    pmix_value_t *found = NULL;
    return client.PMIx_Get(&owner, key, NULL, 0, &found) == PMIX_SUCCESS ? found : NULL;
}

static const char *connect(hwm_job *job)
{
    const hwm_symbol symbols[] = {HWM_SYMBOL(client, PMIx_Init),   HWM_SYMBOL(client, PMIx_Put),
                                  HWM_SYMBOL(client, PMIx_Commit), HWM_SYMBOL(client, PMIx_Fence),
                                  HWM_SYMBOL(client, PMIx_Get),    HWM_SYMBOL(client, PMIx_Finalize),
                                  HWM_SYMBOL(client, PMIx_Abort),  {0}};
    const char *failure = hwm_library_load("libpmix.so.2", symbols);
    if (failure) return failure;
    if (client.PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return "PMIx_Init failed";
    pmix_value_t *size = look_up(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    if (!size) return "PMIx does not know the size of the job";
    job->rank = (int)self.rank;
    job->size = (int)size->data.uint32;
    free(size);
    return NULL;
}

static bool put(const char *key, const void *value, size_t bytes)
{
    pmix_value_t entry = {.type = PMIX_BYTE_OBJECT, .data.bo = {(char *)value, bytes}};
    uncommitted = true;
    return client.PMIx_Put(PMIX_GLOBAL, key, &entry) == PMIX_SUCCESS;
}

/* All ranks put before the same fences, so they agree on whether there is data to collect. */
static bool fence(void)
{
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {.type = PMIX_BOOL, .data.flag = uncommitted}};
    if (uncommitted && client.PMIx_Commit() != PMIX_SUCCESS) return false;
    uncommitted = false;
    return client.PMIx_Fence(NULL, 0, &collect, 1) == PMIX_SUCCESS;
}

static bool get(int rank, const char *key, void *value, size_t bytes)
{
    pmix_value_t *found = look_up(rank, key);
    if (!found) return false;
    bool fits = found->type == PMIX_BYTE_OBJECT && found->data.bo.size == bytes;
    if (fits) memcpy(value, found->data.bo.bytes, bytes);
    if (found->type == PMIX_BYTE_OBJECT) free(found->data.bo.bytes);
    free(found);
    return fits;
}

static void finish(void)
{
    client.PMIx_Finalize(NULL, 0);
}

static void kill_job(int status)
{
    client.PMIx_Abort(status, "a rank ends the job", NULL, 0);
}

const hwm_pmi hwm_pmix = {"--mpi=pmix", connect, put, fence, get, finish, kill_job};

#else

static const char *connect(hwm_job *job)
{
    (void)job;
    return "halowave was built without pmix.h (Debian's libpmix-dev)";
}

const hwm_pmi hwm_pmix = {.flag = "--mpi=pmix", .connect = connect};

#endif
