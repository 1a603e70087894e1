/* The part of PMIx's binary interface that a rank uses, which is the same from its version 2 on. It is declared here
 * because sites have the library more often than its header. tests/slurm/pmix_layout.c compares the two. */
#ifndef HWM_BOOT_PMIX_ABI_H
#define HWM_BOOT_PMIX_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HWM_PMIX_SUCCESS = 0 };
enum { HWM_PMIX_BOOL = 1, HWM_PMIX_BYTE_OBJECT = 27 }; /* types of a value */
enum { HWM_PMIX_GLOBAL = 3 };                          /* the scope of a value that all nodes see */

#define HWM_PMIX_RANK_WILDCARD (UINT32_MAX - 1)
#define HWM_PMIX_JOB_SIZE "pmix.job.size"
#define HWM_PMIX_COLLECT_DATA "pmix.collect"

typedef struct {
    char nspace[256];
    uint32_t rank;
} hwm_pmix_proc;

typedef struct {
    uint16_t type;
    union {
        bool flag;
        uint32_t uint32;
        struct {
            char *bytes;
            size_t size;
        } bo;
        void *largest[3];
    } data;
} hwm_pmix_value;

typedef struct {
    char key[512];
    uint32_t flags;
    hwm_pmix_value value;
} hwm_pmix_info;

typedef struct {
    int (*PMIx_Init)(hwm_pmix_proc *self, hwm_pmix_info *info, size_t count);
    int (*PMIx_Put)(uint8_t scope, const char *key, hwm_pmix_value *value);
    int (*PMIx_Commit)(void);
    int (*PMIx_Fence)(const hwm_pmix_proc *procs, size_t proc_count, const hwm_pmix_info *info, size_t count);
    int (*PMIx_Get)(const hwm_pmix_proc *owner, const char *key, const hwm_pmix_info *info, size_t count,
                    hwm_pmix_value **value);
    int (*PMIx_Finalize)(const hwm_pmix_info *info, size_t count);
    int (*PMIx_Abort)(int status, const char *message, hwm_pmix_proc *procs, size_t proc_count);
} hwm_pmix_client;

#endif
