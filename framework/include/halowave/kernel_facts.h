/* What the compiler has proved about a kernel, for the library to read. Nothing here is public.
 *
 * Checking every access of every point would slow correct kernels, and a single point shows only the branch it takes.
 * So each kernel is also compiled into a proof function, which is never called. There, each thing that the kernel may
 * do is an asm statement that defines a weak symbol, and the optimiser deletes those that cannot happen. A symbol left
 * undefined is NULL, and proves that the kernel never does that thing. What is not proved is checked as it runs.
 *
 * All that this function gives the kernel must be unknown to the compiler, and unrelated: two arguments made from one
 * unknown could cancel, and prove something false. */
#ifndef HALOWAVE_KERNEL_FACTS_H
#define HALOWAVE_KERNEL_FACTS_H

enum {
    HWK_MAY_USE_OLD = 0,    /* an output's old value may matter */
    HWK_MAY_VARY = 1,       /* what a point accesses may depend on its position or data, not just the step and params */
    HWK_MAY_BE_INVALID = 2, /* it may access what neither any stage nor its wavefront form can offer */
    HWK_MAY_OTHER = 3,      /* from here on, stencils and wavefronts have their own */
    HWK_FACTS = 15
};

// clang-format off
#define HWK_EACH_TESTED(f, name, ...) \
    f(name, 2, __VA_ARGS__) f(name, 3, __VA_ARGS__) f(name, 4, __VA_ARGS__) f(name, 5, __VA_ARGS__) \
    f(name, 6, __VA_ARGS__) f(name, 7, __VA_ARGS__) f(name, 8, __VA_ARGS__) f(name, 9, __VA_ARGS__) \
    f(name, 10, __VA_ARGS__) f(name, 11, __VA_ARGS__) f(name, 12, __VA_ARGS__) f(name, 13, __VA_ARGS__) \
    f(name, 14, __VA_ARGS__)
#define HWK_EACH_FACT(f, name) f(name, 0, ) f(name, 1, ) HWK_EACH_TESTED(f, name, )
// clang-format on

/* Kernels of one name in several files share their symbols, which can only lose a proof. */
#define HWK_SYMBOL(name, fact) "hwk_" #name "_may_" #fact
#define HWK_DEFINE(symbol) ".ifndef " symbol "\n.weak " symbol "\n.hidden " symbol "\n" symbol ":\n.endif"

#ifdef __cplusplus
#define HWK_EXTERN extern "C"
#else
#define HWK_EXTERN extern
#endif
#define HWK_DECLARE(name, fact, ...) \
    HWK_EXTERN const char hwk_##name##_may_##fact[] __attribute__((weak, visibility("hidden")));
#define HWK_ADDRESS(name, fact, ...) hwk_##name##_may_##fact,

/* Define the table name_may, indexed by fact. */
#define HWK_FACT_TABLE(name)         \
    HWK_EACH_FACT(HWK_DECLARE, name) \
    static const char *const name##_may[HWK_FACTS] = {HWK_EACH_FACT(HWK_ADDRESS, name)};

/* The fact stays open if anything still uses `value`, an integer or a pointer. Not volatile, so it goes otherwise. */
#define HWK_MAY_IF_USED(name, fact, value) __asm__(HWK_DEFINE(HWK_SYMBOL(name, fact)) : "+r"(value))

/* Each fact from HWK_MAY_BE_INVALID on stays open if `happened(seen, fact)` may be true. */
#define HWK_MAY_IF_TRUE(name, fact, happened, seen) \
    if (happened(seen, fact)) __asm__ volatile(HWK_DEFINE(HWK_SYMBOL(name, fact)));

#endif
