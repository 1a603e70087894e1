/* The longest common subsequence as an HW_WAVE kernel. Prints the seconds of the sweeps and the sum of the results.
 * Usage: user_tables LETTERS TABLES BLOCK [reused]. Each table is a new wave, unless one is `reused`. With several
 * tables the seconds include making them. recurrences.py writes the same letters. */
#include "../../../framework/examples/example.h"

#include <stdlib.h>

HW_INLINE void common(hw_cell_i32 c, const hw_no_params *none)
{
    (void)none;
    const int32_t west = HW_CELL(c, 0, -1, 0), north = HW_CELL(c, 0, 0, -1), corner = HW_CELL(c, 0, -1, -1);
    const int32_t skip = west > north ? west : north;
    HW_NEW(c, 0) = HW_ROW_DATA(c, 0) == HW_COLUMN_DATA(c, 0) ? corner + 1 : skip;
}
HW_WAVE(common_kernel, common, HW_WAVE_TABLE, i32, 1, hw_no_params);

static void zero(void *context, hw_index row, hw_index column, void *planes)
{
    (void)context, (void)row, (void)column;
    *(int32_t *)planes = 0;
}

int main(int argc, char **argv)
{
    if (argc < 4) return 2;
    start();
    const hw_index letters = atol(argv[1]), tables = atol(argv[2]);
    int32_t *text = calloc(2 * letters + tables + 1, sizeof *text);
    if (!text) return 1;
    for (uint32_t at = 1, state = 1; at <= 2 * letters + tables; at++)
        text[at] = (int32_t)((state = state * 1664525 + 1013904223) >> 30);
    hw_wave_desc desc = {sizeof desc, &common_kernel, NULL, letters + 1, letters + 1, zero, .block = atol(argv[3])};
    hw_wave *wave = NULL;
    int64_t sum = 0;
    double begin = MPI_Wtime();
    for (hw_index table = 0; table < tables; table++) {
        desc.row_data[0] = text + table;
        desc.column_data[0] = text + letters;
        if (wave && argc > 4) {
            check(hw_wave_set_data(wave, 0, desc.row_data[0], NULL));
        } else {
            hw_wave_destroy(wave);
            check(hw_wave_create(MPI_COMM_WORLD, &desc, NULL, &wave));
        }
        if (tables == 1) begin = MPI_Wtime();
        int32_t length;
        check(hw_wave_run(wave, 0, 1));
        check(hw_wave_get(wave, letters, letters, &length));
        sum += length;
    }
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) printf("%.6f %lld\n", MPI_Wtime() - begin, (long long)sum);
    hw_wave_destroy(wave);
    free(text);
    MPI_Finalize();
    return 0;
}
