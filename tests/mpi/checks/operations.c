/* What the hooks carry out or pass on must keep its meaning. Ends with 1 if it does not. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

enum { THREADS = 3, ROUNDS = 20001, ORDER = __ATOMIC_RELAXED };

static int failures;

static void expect(int condition, int line)
{
    if (condition) return;
    fprintf(stderr, "operations.c:%d fails\n", line);
    failures = 1;
}

#define EXPECT(condition) expect(condition, __LINE__)

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type. */
#define TEST_ATOMICS(name, type)                                                                                 \
    static void name(void)                                                                                       \
    {                                                                                                            \
        static type added, swapped, value;                                                                       \
        _Pragma("omp parallel for num_threads(THREADS)") for (int round = 0; round < THREADS * ROUNDS; round++)  \
        {                                                                                                        \
            __atomic_fetch_add(&added, 3, ORDER);                                                                \
            __atomic_fetch_sub(&added, 2, ORDER);                                                                \
            type seen = __atomic_load_n(&swapped, ORDER);                                                        \
            while (!__atomic_compare_exchange_n(&swapped, &seen, seen + 1, 1, ORDER, ORDER)) continue;           \
        }                                                                                                        \
        EXPECT(added == (type)(THREADS * ROUNDS) && swapped == added);                                           \
        __atomic_store_n(&value, 12, ORDER);                                                                     \
        EXPECT(__atomic_fetch_and(&value, 10, ORDER) == 12 && __atomic_fetch_or(&value, 3, ORDER) == 8);         \
        EXPECT(__atomic_fetch_xor(&value, 5, ORDER) == 11 && __atomic_fetch_nand(&value, 7, ORDER) == 14);       \
        EXPECT(__atomic_exchange_n(&value, 1, ORDER) == (type) ~(type)6 && __atomic_load_n(&value, ORDER) == 1); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

TEST_ATOMICS(test_8_bits, uint8_t)
TEST_ATOMICS(test_16_bits, uint16_t)
TEST_ATOMICS(test_32_bits, uint32_t)
TEST_ATOMICS(test_64_bits, uint64_t)
#ifndef __clang__ /* which calls libatomic for these */
TEST_ATOMICS(test_128_bits, unsigned __int128)
#endif

static void test_sections(void)
{
    int runs[7] = {0};
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 3; round++) {
#pragma omp sections
        {
#pragma omp section
            runs[0]++;
#pragma omp section
            for (int inner = 0; inner < 1; inner++) {
#pragma omp parallel sections
                {
#pragma omp section
                    runs[1]++;
#pragma omp section
                    runs[2]++;
                }
            }
#pragma omp section
            runs[3]++;
#pragma omp section
            runs[4]++;
#pragma omp section
            runs[5]++;
        }
#pragma omp sections
        {
            runs[6]++;
        }
    }
    for (int section = 0; section < 7; section++) EXPECT(runs[section] == 3);
}

static void test_tasks_and_loops(void)
{
    long sum = 0;
#pragma omp parallel num_threads(THREADS)
#pragma omp single
    for (int i = 1; i <= 100; i++) {
        struct {
            _Alignas(64) long values[3];
        } data = {{i, 2L * i, 3L * i}};
#pragma omp task firstprivate(data) shared(sum) if (i % 2)
#pragma omp atomic
        sum += data.values[0] + data.values[2];
    }
    EXPECT(sum == 4L * 5050);
    int runs[100] = {0};
#pragma omp parallel for schedule(dynamic, 3) num_threads(THREADS)
    for (int i = 0; i < 100; i++) runs[i]++;
#pragma omp parallel for schedule(runtime) num_threads(THREADS)
    for (int i = 0; i < 100; i += 2) runs[i]++;
#pragma omp parallel num_threads(THREADS)
#pragma omp single
#pragma omp taskloop shared(runs)
    for (int i = 1; i < 100; i += 2) runs[i]++;
    for (int i = 0; i < 100; i++) EXPECT(runs[i] == 2);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    test_8_bits();
    test_16_bits();
    test_32_bits();
    test_64_bits();
#ifndef __clang__
    test_128_bits();
#endif
    test_sections();
    test_tasks_and_loops();
    MPI_Finalize();
    return failures;
}
