/* Turning a file's bytes into numbers. */
#ifndef HWI_OUTPUT_SAMPLES_H
#define HWI_OUTPUT_SAMPLES_H

#include "core/core.h"

typedef enum { HWI_UNSIGNED, HWI_SIGNED, HWI_REAL } hwi_sample_kind;

typedef struct {
    hwi_sample_kind kind;
    int bits;     /* 16, 32 or 64. For an integer also any below 16, packed from each byte's highest bit down. */
    bool swapped; /* Its bytes are not in this machine's order. */
} hwi_sample_type;

enum { HWI_RUN_SAMPLES = 1024 };

typedef struct {
    hw_index count; /* Up to HWI_RUN_SAMPLES. */
    bool are_int64; /* The numbers are integers that int64_t holds, and `integers` has them unrounded. */
    double numbers[HWI_RUN_SAMPLES];
    int64_t integers[HWI_RUN_SAMPLES];
} hwi_run;

/* Decode `count` samples: number `first` of those at `bytes`, and then every `step`. */
void hwi_samples_decode(hwi_sample_type type, const unsigned char *bytes, hw_index first, hw_index step, hw_index count,
                        hwi_run *run);

#endif
