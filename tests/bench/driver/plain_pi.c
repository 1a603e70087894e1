/* Pi by a plain OpenMP loop over Random123's Philox. Prints 1e9 samples a second, and the estimate.
 *
 * Usage: plain_pi SAMPLES. Each call of the generator makes two points. */
#include <Random123/philox.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline int is_inside(uint32_t first, uint32_t second)
{
    const double x = (first + 0.5) * 0x1p-32, y = (second + 0.5) * 0x1p-32;
    return x * x + y * y <= 1;
}

int main(int argc, char **argv)
{
    if (argc != 2) return 2;
    const int64_t calls = strtoll(argv[1], NULL, 10) / 2;
    const philox4x32_key_t key = {{(uint32_t)argc, 0}};
    int64_t hits = 0;
    const double started = omp_get_wtime();
#pragma omp parallel for reduction(+ : hits)
    for (int64_t call = 0; call < calls; call++) {
        const philox4x32_ctr_t counter = {{(uint32_t)call, (uint32_t)(call >> 32)}}, words = philox4x32(counter, key);
        hits += is_inside(words.v[0], words.v[1]);
        hits += is_inside(words.v[2], words.v[3]);
    }
    const double samples = 2 * (double)calls;
    printf("%.4f %.17g\n", 1e-9 * samples / (omp_get_wtime() - started), 4 * (double)hits / samples);
    return 0;
}
