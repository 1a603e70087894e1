/* The calls that -fsanitize=thread puts in place of atomic operations. All are sequentially consistent, which is at
 * least as strong as the order that was asked for. */
#include "hooks.h"

#define ORDER __ATOMIC_SEQ_CST
#define UNUSED __attribute__((unused))

typedef uint8_t word8;
typedef uint16_t word16;
typedef uint32_t word32;
typedef uint64_t word64;
__extension__ typedef unsigned __int128 word128;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names. */

/* Up to 64 bits, operations are the processor's own. */
#define NATIVE_LOAD(place) __atomic_load_n(place, ORDER)
#define NATIVE_UPDATE(builtin, place, operand, next) __atomic_##builtin(place, operand, ORDER)

/* Wider ones are built from compare-and-swap, so that programs need no libatomic. */
#define WIDE_LOAD(place) __sync_val_compare_and_swap(place, 0, 0)
#define WIDE_UPDATE(builtin, place, operand, next)                                                     \
    __extension__({                                                                                    \
        word128 old = 0;                                                                               \
        for (word128 seen; (seen = __sync_val_compare_and_swap(place, old, next)) != old;) old = seen; \
        old;                                                                                           \
    })

#define UPDATE(bits, how, name, builtin, next)                                                                \
    word##bits __tsan_atomic##bits##_##name(volatile word##bits *place, word##bits operand, UNUSED int order) \
    {                                                                                                         \
        hwm_hook_synchronise(place, sizeof *place, INSTRUCTION(true), true);                                  \
        return how##_UPDATE(builtin, place, operand, next);                                                   \
    }

#define COMPARE_EXCHANGE(bits, strength)                                                                            \
    int __tsan_atomic##bits##_compare_exchange_##strength(volatile word##bits *place, word##bits *expected,         \
                                                          word##bits desired, UNUSED int order, UNUSED int failure) \
    {                                                                                                               \
        hwm_hook_synchronise(place, sizeof *place, INSTRUCTION(true), true);                                        \
        word##bits wanted = *expected, seen = __sync_val_compare_and_swap(place, wanted, desired);                  \
        if (seen != wanted) *expected = seen;                                                                       \
        return seen == wanted;                                                                                      \
    }

#define ATOMICS(bits, how)                                                                                          \
    word##bits __tsan_atomic##bits##_load(volatile word##bits *place, UNUSED int order)                             \
    {                                                                                                               \
        hwm_hook_synchronise(place, sizeof *place, INSTRUCTION(false), true);                                       \
        return how##_LOAD(place);                                                                                   \
    }                                                                                                               \
    void __tsan_atomic##bits##_store(volatile word##bits *place, word##bits operand, UNUSED int order)              \
    {                                                                                                               \
        hwm_hook_synchronise(place, sizeof *place, INSTRUCTION(true), false);                                       \
        (void)how##_UPDATE(exchange_n, place, operand, operand);                                                    \
    }                                                                                                               \
    word##bits __tsan_atomic##bits##_compare_exchange_val(volatile word##bits *place, word##bits expected,          \
                                                          word##bits desired, UNUSED int order, UNUSED int failure) \
    {                                                                                                               \
        hwm_hook_synchronise(place, sizeof *place, INSTRUCTION(true), true);                                        \
        return __sync_val_compare_and_swap(place, expected, desired);                                               \
    }                                                                                                               \
    COMPARE_EXCHANGE(bits, strong)                                                                                  \
    COMPARE_EXCHANGE(bits, weak)                                                                                    \
    UPDATE(bits, how, exchange, exchange_n, operand)                                                                \
    UPDATE(bits, how, fetch_add, fetch_add, (old + operand))                                                        \
    UPDATE(bits, how, fetch_sub, fetch_sub, (old - operand))                                                        \
    UPDATE(bits, how, fetch_and, fetch_and, (old & operand))                                                        \
    UPDATE(bits, how, fetch_or, fetch_or, (old | operand))                                                          \
    UPDATE(bits, how, fetch_xor, fetch_xor, (old ^ operand))                                                        \
    UPDATE(bits, how, fetch_nand, fetch_nand, ~(old & operand))

/* NOLINTEND(bugprone-macro-parentheses) */

ATOMICS(8, NATIVE)
ATOMICS(16, NATIVE)
ATOMICS(32, NATIVE)
ATOMICS(64, NATIVE)
ATOMICS(128, WIDE)

/* Older OpenMP programs pass plain flags between fences. */
void __tsan_atomic_thread_fence(UNUSED int order)
{
    __atomic_thread_fence(ORDER);
    hwm_hook_event(HWM_LOCK_TAKEN);
}

void __tsan_atomic_signal_fence(UNUSED int order)
{
    __atomic_signal_fence(ORDER);
}
