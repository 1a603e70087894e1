#include "equations/stability/eigenvalues.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define AT(row, column) matrix[(row)*size + (column)]

static double size_of(double complex value)
{
    return fabs(creal(value)) + fabs(cimag(value));
}

/* The C library's takes hypot, which differs between processors. */
static double complex square_root(double complex value)
{
    const double larger = sqrt((sqrt(squared_size(value)) + fabs(creal(value))) / 2);
    const double smaller = larger > 0 ? cimag(value) / (2 * larger) : 0;
    return creal(value) >= 0 ? larger + smaller * I : smaller + larger * I;
}

/* A coupling that nothing feeds back changes no eigenvalue. */
static void drop_one_way_entries(int size, double complex *matrix)
{
    uint32_t reaches[LARGEST_MATRIX] = {0};
    for (int i = 0; i < size * size; i++) reaches[i / size] |= (uint32_t)(matrix[i] != 0) << i % size;
    for (int via = 0; via < size; via++)
        for (int i = 0; i < size; i++) reaches[i] |= reaches[i] >> via & 1 ? reaches[via] : 0;
    for (int i = 0; i < size * size; i++) matrix[i] = reaches[i % size] >> i / size & 1 ? matrix[i] : 0;
}

/* Fields in unlike units make entries of unlike sizes. Returns the largest that is left. */
static double balance(int size, double complex *matrix)
{
    double largest = 0;
    bool is_balanced = false;
    drop_one_way_entries(size, matrix);
    for (int sweep = 0; sweep < 50 && !is_balanced; sweep++) {
        is_balanced = true;
        for (int i = 0; i < size; i++) {
            double row = 0, column = 0;
            for (int j = 0; j < size; j++) {
                row += j == i ? 0 : size_of(AT(i, j));
                column += j == i ? 0 : size_of(AT(j, i));
            }
            if (row <= 2 * column && column <= 2 * row) continue;
            const double factor = sqrt(row) / sqrt(column);
            for (int j = 0; j < size; j++) {
                AT(j, i) *= j == i ? 1 : factor;
                AT(i, j) /= j == i ? 1 : factor;
            }
            is_balanced = false;
        }
    }
    for (int i = 0; i < size * size; i++) largest = fmax(largest, size_of(matrix[i]));
    return largest;
}

/* The unitary matrix with the rows (conj(c), conj(s)) and (-s, c). */
typedef struct {
    double complex c, s;
} rotation;

static rotation annihilate(double complex kept, double complex removed)
{
    const double length = sqrt(squared_size(kept) + squared_size(removed));
    return length > 0 ? (rotation){kept / length, removed / length} : (rotation){1, 0};
}

/* A similarity, on the rows and columns `first` and the next. */
static void rotate(int size, double complex *matrix, int first, rotation by)
{
    for (int j = 0; j < size; j++) {
        const double complex a = AT(first, j), b = AT(first + 1, j);
        AT(first, j) = conj(by.c) * a + conj(by.s) * b;
        AT(first + 1, j) = by.c * b - by.s * a;
    }
    for (int i = 0; i < size; i++) {
        const double complex a = AT(i, first), b = AT(i, first + 1);
        AT(i, first) = a * by.c + b * by.s;
        AT(i, first + 1) = b * conj(by.c) - a * conj(by.s);
    }
}

/* Wilkinson's: the eigenvalue of the last two rows that is nearer to the last entry. */
static double complex choose_shift(int size, const double complex *matrix, int last)
{
    const double complex half = (AT(last - 1, last - 1) - AT(last, last)) / 2;
    const double complex root = square_root(half * half + AT(last, last - 1) * AT(last - 1, last));
    return AT(last, last) + (size_of(half + root) < size_of(half - root) ? half + root : half - root);
}

/* The QR algorithm, with implicit shifts on the Hessenberg form. A tiny entry below the diagonal can swallow the shift,
 * so what counts as 0 there grows while no eigenvalue comes. */
void eigenvalues_find(int size, double complex *matrix, double complex *values)
{
    const double largest = balance(size, matrix), scale = largest > 0 ? ldexp(1, ilogb(largest)) : 1;
    for (int i = 0; i < size * size; i++) matrix[i] /= scale;
    for (int column = 0; column + 2 < size; column++)
        for (int row = size - 2; row > column; row--)
            if (AT(row + 1, column) != 0) rotate(size, matrix, row, annihilate(AT(row, column), AT(row + 1, column)));
    for (int last = size - 1, sweeps = 0; last >= 0; sweeps++) {
        int first = last;
        while (first > 0 && size_of(AT(first, first - 1)) > ldexp(1e-15, sweeps / 3)) first--;
        if (first == last) {
            values[last] = scale * AT(last, last);
            last--;
            sweeps = 0;
            continue;
        }
        const double complex shift = choose_shift(size, matrix, last) + (sweeps % 10 == 9) * AT(last, last - 1);
        rotate(size, matrix, first, annihilate(AT(first, first) - shift, AT(first + 1, first)));
        for (int row = first + 1; row < last; row++)
            rotate(size, matrix, row, annihilate(AT(row, row - 1), AT(row + 1, row - 1)));
    }
}

/* The n-th root of the norm of the n-th power, by squaring. */
double eigenvalues_perron_root(int size, double *matrix)
{
    enum { SQUARINGS = 20 };
    double norms[SQUARINGS], square[LARGEST_MATRIX * LARGEST_MATRIX], root = 1;
    if (size == 1) return *matrix;
    for (int round = 0; round < SQUARINGS; round++) {
        norms[round] = 0;
        for (int i = 0; i < size * size; i++) norms[round] += matrix[i];
        if (!(norms[round] > 0 && norms[round] < INFINITY)) return norms[round];
        for (int i = 0; i < size * size; i++) matrix[i] /= norms[round];
        memset(square, 0, size * size * sizeof *square);
        for (int i = 0; i < size; i++)
            for (int k = 0; k < size; k++)
                for (int j = 0; j < size && AT(i, k) > 0; j++) square[i * size + j] += AT(i, k) * AT(k, j);
        memcpy(matrix, square, size * size * sizeof *square);
    }
    for (int round = SQUARINGS - 1; round >= 0; round--) root = norms[round] * sqrt(root);
    return root;
}
