/** Tuning options. They change speed, and no bit of an explicit result. NULL options mean the defaults.
 *
 *  | Key     | Value                                                                   | Default          |
 *  |---------|-------------------------------------------------------------------------|------------------|
 *  | threads | OpenMP threads of each rank                                             | OpenMP's own     |
 *  | layout  | ranks along x [y [z]]; 0 leaves an axis to the library                  | least halo       |
 *  | tile    | cells of a cache tile along x [y [z]]; 0 leaves an axis to the library  | from cache sizes |
 *  | depth   | steps between halo exchanges                                            | from block size  |
 *  | overlap | on: compute the interior during the exchange; off: a blocking exchange  | on               |
 *  | halo    | messages (Irecv and Isend) or one-sided (Put)                           | messages         |
 *  | isa     | portable, avx2 or avx512                                                | the CPU's best   |
 *  | compile | always or never: whether text becomes machine code; see compiler.h      | where it pays    |
 *
 *  Every key also takes `auto`, its default. Letter case is ignored, and lists take spaces or commas.
 *  All ranks must give the same options, except for `threads`, `tile` and `isa`. */
#ifndef HALOWAVE_OPTIONS_H
#define HALOWAVE_OPTIONS_H

#include <halowave/base.h>

typedef struct hw_options hw_options;

typedef enum hw_isa { HW_ISA_PORTABLE = 0, HW_ISA_AVX2 = 1, HW_ISA_AVX512 = 2 } hw_isa;

/** Function attributes that compile for an instruction set. Elsewhere than on x86-64 they are empty, and
 *  only HW_ISA_PORTABLE is ever chosen. */
#ifdef __x86_64__
#define HW_TARGET_AVX2 __attribute__((target("avx2,fma")))
#ifdef __clang__
#define HW_TARGET_AVX512 __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,fma"), min_vector_width(512)))
#else
#define HW_TARGET_AVX512 __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,fma,prefer-vector-width=512")))
#endif
#else
#define HW_TARGET_AVX2
#define HW_TARGET_AVX512
#endif

/** All of these are local. Objects copy the options that they are created with. */
HW_API hw_status hw_options_create(hw_options **options);
HW_API void hw_options_destroy(hw_options *options);

/** Fails with HW_ERR_ARGUMENT, changing nothing, on an unknown key, a bad value or an instruction set the CPU lacks. */
HW_API hw_status hw_options_set(hw_options *options, const char *key, const char *value);

/** The threads and the instruction set that the options come to, for loops of your own. */
HW_API int hw_options_threads(const hw_options *options);
HW_API hw_isa hw_options_isa(const hw_options *options);

#endif
