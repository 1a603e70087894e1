/** Types and error handling common to the whole library.
 *
 *  The library never prints or exits. Call it from the thread that started MPI; MPI_THREAD_FUNNELED is enough.
 *  A call marked collective is made by every rank, in the same order, and gives every rank the same status.
 *  A descriptor is a struct that starts with `size`: set that to its sizeof, and leave zero what you do not need. */
#ifndef HALOWAVE_BASE_H
#define HALOWAVE_BASE_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define HW_API extern "C" __attribute__((visibility("default")))
#else
#define HW_API extern __attribute__((visibility("default")))
#endif

/** Marks a kernel or its helper. What it calls is inlined too, which gcc does for the whole tile loop instead. */
#ifdef __clang__
#define HW_INLINE static inline __attribute__((always_inline, flatten))
#else
#define HW_INLINE static inline __attribute__((always_inline))
#endif

typedef int64_t hw_index;

/** The cells lo[axis] <= index < hi[axis]. Axis 0 is x. An axis that a grid lacks spans [0, 1). */
typedef struct hw_box {
    hw_index lo[3], hi[3];
} hw_box;

/** F is floating point, I signed and U unsigned. The number is the width in bits. */
typedef enum hw_type {
    HW_F64 = 1,
    HW_F32 = 2,
    HW_I32 = 3,
    HW_I64 = 4,
    HW_U8 = 5,
    HW_I8 = 6,
    HW_U16 = 7,
    HW_I16 = 8,
    HW_U32 = 9
} hw_type;

/** The bytes of one value, or 0 if `type` is not an hw_type. */
HW_INLINE hw_index hw_type_size(hw_type type)
{
    if (type == HW_F64 || type == HW_I64) return 8;
    if (type == HW_F32 || type == HW_I32 || type == HW_U32) return 4;
    if (type == HW_U16 || type == HW_I16) return 2;
    return type == HW_U8 || type == HW_I8;
}

typedef enum hw_status {
    HW_OK = 0,
    HW_ERR_ARGUMENT = 1, /**< A value that the caller gave, or the content of a file it named, is wrong. */
    HW_ERR_STATE = 2,    /**< The call is not allowed now. */
    HW_ERR_MEMORY = 3,
    HW_ERR_IO = 4,
    HW_ERR_FAILED = 5 /**< The computation itself went wrong. */
} hw_status;

/** Return from the calling function if `call` fails. */
#define HW_TRY(call)                              \
    do {                                          \
        const hw_status hw_tried_ = (call);       \
        if (hw_tried_ != HW_OK) return hw_tried_; \
    } while (0)

/** The library's version, such as "0.2.0". */
HW_API const char *hw_version(void);

/** What the calling thread's latest failure was, in a sentence or two. Valid until its next failure. */
HW_API const char *hw_error_message(void);

/** Record a failure of your own, as printf would format it, and return `status`. Local.
 *  An argument may be hw_error_message() itself, to add context. */
HW_API hw_status hw_error_set(hw_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Give every rank the status and message of the lowest rank that failed, or HW_OK if none did. Collective. */
HW_API hw_status hw_error_agree(MPI_Comm comm, hw_status status);

/** The insertions, deletions, changes and swaps of neighbours that turn one word into the other, for a message that
 *  names what a misspelt word was meant to be. It ignores letter case, and all but the first 64 letters. */
HW_API int hw_spelling_distance(const char *a, const char *b);

/** Set whether the calling thread and its OpenMP threads treat subnormal inputs and results as zero, for loops of your
 *  own. Local. Returns the calling thread's old setting: pass that back before calling anything that should keep them.
 */
HW_API int hw_subnormals_flush(int flush);

/** Fail with HW_ERR_MEMORY unless each node has room for the `bytes` more that each of its ranks is about to use.
 *
 *  Collective. Linux grants memory that it does not have and kills the process later, so ask before a large set-up.
 *  Limits set by control groups, as under Slurm and in containers, count. So do each rank's `ulimit -v` and `-d`, under
 *  which HW_MEMORY_RESERVE must be left over. `what` names the need in the message. */
HW_API hw_status hw_memory_check(MPI_Comm comm, double bytes, const char *what);

/** In bytes. HDF5 and OpenMP crash or exit if their own small allocations fail, and so does a stack that cannot grow.
 */
enum { HW_MEMORY_RESERVE = 16 << 20 };

/** Fail with HW_ERR_MEMORY unless `ulimit -v` and `-d` let this process map `bytes` more. Local, and needs no MPI. */
HW_API hw_status hw_memory_check_process(double bytes, const char *what);

#endif
