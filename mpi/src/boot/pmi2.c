/* PMI-2 has one table of texts for the whole job, so keys include the rank and values travel in hexadecimal. */
#include "boot/pmi.h"

#include "util/library.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The binary interface of libpmi2.so.0. It is declared here because sites have the library more often than its header.
 */
enum { PMI2_SUCCESS = 0, PMI2_MAX_KEYLEN = 64, PMI2_MAX_VALLEN = 1024 };

static struct {
    int (*PMI2_Init)(int *spawned, int *size, int *rank, int *application);
    int (*PMI2_KVS_Put)(const char *key, const char *value);
    int (*PMI2_KVS_Fence)(void);
    int (*PMI2_KVS_Get)(const char *job, int rank, const char *key, char *value, int room, int *length);
    int (*PMI2_Finalize)(void);
    int (*PMI2_Abort)(int whole_job, const char *message);
} client;

static const char *connect(hwm_job *job)
{
    const hwm_symbol symbols[] = {HWM_SYMBOL(client, PMI2_Init),
                                  HWM_SYMBOL(client, PMI2_KVS_Put),
                                  HWM_SYMBOL(client, PMI2_KVS_Fence),
                                  HWM_SYMBOL(client, PMI2_KVS_Get),
                                  HWM_SYMBOL(client, PMI2_Finalize),
                                  HWM_SYMBOL(client, PMI2_Abort),
                                  {0}};
    const char *failure = hwm_library_load("libpmi2.so.0", symbols);
    if (failure) return failure;
    if (fcntl((int)strtol(getenv("PMI_FD"), NULL, 10), F_SETFD, FD_CLOEXEC))
        return "something between srun and this program has closed the descriptor PMI_FD";
    int spawned, application;
    return client.PMI2_Init(&spawned, &job->size, &job->rank, &application) ? "PMI2_Init failed" : NULL;
}

static const char *qualify(char name[PMI2_MAX_KEYLEN], int rank, const char *key)
{
    snprintf(name, PMI2_MAX_KEYLEN, "halowave-%d-%s", rank, key);
    return name;
}

static bool put(const char *key, const void *value, size_t bytes)
{
    char name[PMI2_MAX_KEYLEN], text[2 * HWM_BOOT_VALUE_LIMIT + 1] = "";
    for (size_t i = 0; i < bytes; i++) snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)value)[i]);
    return client.PMI2_KVS_Put(qualify(name, hwm_this_job.rank, key), text) == PMI2_SUCCESS;
}

static bool fence(void)
{
    return client.PMI2_KVS_Fence() == PMI2_SUCCESS;
}

static bool get(int rank, const char *key, void *value, size_t bytes)
{
    char name[PMI2_MAX_KEYLEN], text[PMI2_MAX_VALLEN];
    int length;
    if (client.PMI2_KVS_Get(NULL, rank, qualify(name, rank, key), text, sizeof text, &length) != PMI2_SUCCESS ||
        strlen(text) != 2 * bytes)
        return false;
    for (size_t i = 0; i < bytes; i++) sscanf(text + 2 * i, "%2hhx", (unsigned char *)value + i);
    return true;
}

static void finish(void)
{
    client.PMI2_Finalize();
}

static void kill_job(int status)
{
    (void)status;
    client.PMI2_Abort(true, "a rank ends the job");
}

const hwm_pmi hwm_pmi2 = {"--mpi=pmi2", connect, put, fence, get, finish, kill_job};
