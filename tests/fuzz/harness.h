/* A harness takes any bytes and aborts if a reader breaks a promise. libFuzzer calls it, or else replay.c does. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "program/allocate.h"

#include <halowave/base.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(promise) \
    ((promise) ? (void)0 : (fprintf(stderr, "%s:%d: broken: %s\n", __FILE__, __LINE__, #promise), abort()))

/* Whether a reader took its input. If not, it must blame the input and say why. */
static inline bool accepted(hw_status status)
{
    REQUIRE(status == HW_OK || (status == HW_ERR_ARGUMENT && *hw_error_message()));
    if (status == HW_OK) return true;
    hw_error_set(HW_OK, "%s", "");
    return false;
}

/* A terminated copy, for free(). */
static inline char *as_text(const uint8_t *bytes, size_t size)
{
    return memcpy(allocate(size + 1, 1), bytes, size);
}

/* The path of a file that holds the bytes until the next call. */
static inline const char *as_file(const uint8_t *bytes, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file < 0) snprintf(path, sizeof path, "/proc/self/fd/%d", file = memfd_create("input", 0));
    REQUIRE(ftruncate(file, (off_t)size) == 0 && pwrite(file, bytes, size, 0) == (ssize_t)size);
    return path;
}

#endif
