#include "boot/pmi.h"

#include "boot/pmix_abi.h"
#include "util/library.h"

#include <stdlib.h>
#include <string.h>

static hwm_pmix_client client;
static hwm_pmix_proc self;
static bool uncommitted;

/* The caller frees the value. NULL if there is none. */
static hwm_pmix_value *look_up(uint32_t rank, const char *key)
{
    hwm_pmix_proc owner = self;
    owner.rank = rank;
    hwm_pmix_value *found = NULL;
    return client.PMIx_Get(&owner, key, NULL, 0, &found) == HWM_PMIX_SUCCESS ? found : NULL;
}

static const char *connect(hwm_job *job)
{
    const hwm_symbol symbols[] = {HWM_SYMBOL(client, PMIx_Init),   HWM_SYMBOL(client, PMIx_Put),
                                  HWM_SYMBOL(client, PMIx_Commit), HWM_SYMBOL(client, PMIx_Fence),
                                  HWM_SYMBOL(client, PMIx_Get),    HWM_SYMBOL(client, PMIx_Finalize),
                                  HWM_SYMBOL(client, PMIx_Abort),  {0}};
    const char *failure = hwm_library_load("libpmix.so.2", symbols);
    if (failure) return failure;
    if (client.PMIx_Init(&self, NULL, 0) != HWM_PMIX_SUCCESS) return "PMIx_Init failed";
    hwm_pmix_value *size = look_up(HWM_PMIX_RANK_WILDCARD, HWM_PMIX_JOB_SIZE);
    if (!size) return "PMIx does not know the size of the job";
    job->rank = (int)self.rank;
    job->size = (int)size->data.uint32;
    free(size);
    return NULL;
}

static bool put(const char *key, const void *value, size_t bytes)
{
    hwm_pmix_value entry = {.type = HWM_PMIX_BYTE_OBJECT, .data.bo = {(char *)value, bytes}};
    uncommitted = true;
    return client.PMIx_Put(HWM_PMIX_GLOBAL, key, &entry) == HWM_PMIX_SUCCESS;
}

/* All ranks put before the same fences, so they agree on whether there is data to collect. */
static bool fence(void)
{
    hwm_pmix_info collect = {.key = HWM_PMIX_COLLECT_DATA, .value = {.type = HWM_PMIX_BOOL, .data.flag = uncommitted}};
    if (uncommitted && client.PMIx_Commit() != HWM_PMIX_SUCCESS) return false;
    uncommitted = false;
    return client.PMIx_Fence(NULL, 0, &collect, 1) == HWM_PMIX_SUCCESS;
}

static bool get(int rank, const char *key, void *value, size_t bytes)
{
    hwm_pmix_value *found = look_up(rank, key);
    if (!found) return false;
    bool fits = found->type == HWM_PMIX_BYTE_OBJECT && found->data.bo.size == bytes;
    if (fits) memcpy(value, found->data.bo.bytes, bytes);
    if (found->type == HWM_PMIX_BYTE_OBJECT) free(found->data.bo.bytes);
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
