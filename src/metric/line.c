#include "metric/line.h"

#include <math.h>

#include "base/numbers.h"
#include "data/values/value_type.h"
#include "kernel/simd.h"

enum { DIGITS = 256 }; // values of a byte

// Bits that order as the floats do.
static inline uint32_t sort_key(float value) {
    const uint32_t bits = bits_of_float(value), sign = 0x80000000u;
    return bits & sign ? ~bits : bits | sign;
}

static inline unsigned digit_of(float value, int byte) {
    return (sort_key(value) >> (8 * byte)) % DIGITS;
}

// A radix sort, several times as fast as qsort. Four passes leave the result in `values`.
void line_sort(float *values, float *scratch, size_t count) {
    size_t starts[sizeof(float)][DIGITS + 1] = {{0}};
    for (size_t i = 0; i < count; i++)
        for (int byte = 0; byte < (int)sizeof(float); byte++)
            starts[byte][1 + digit_of(values[i], byte)]++;
    for (int byte = 0; byte < (int)sizeof(float); byte++) {
        const float *from = byte % 2 ? scratch : values;
        float *to = byte % 2 ? values : scratch;
        for (int digit = 0; digit < DIGITS; digit++)
            starts[byte][digit + 1] += starts[byte][digit];
        for (size_t i = 0; i < count; i++)
            to[starts[byte][digit_of(from[i], byte)]++] = from[i];
    }
}

Status line_sorted(Pool *pool, float **sorted, Points points, size_t feature) {
    TRY(POOL_ALLOC(pool, sorted, 2 * points.count));
    for (size_t i = 0; i < points.count; i++)
        (*sorted)[i] = point_at(points, i)[feature];
    line_sort(*sorted, *sorted + points.count, points.count);
    return OK;
}

size_t line_sort_present(double *sorted, const double *values, size_t count, size_t stride) {
    size_t present = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i * stride])) sorted[present++] = values[i * stride];
    values_sort(sorted, present);
    return present;
}

size_t index_of_largest(const double *values, size_t count) {
    size_t largest = 0;
    for (size_t i = 1; i < count; i++)
        if (values[i] > values[largest]) largest = i;
    return largest;
}

// Walks both quantile functions. Mass is counted in units of 1 / (a_count * b_count).
double line_w1(const float *a, size_t a_count, const float *b, size_t b_count) {
    double cost = 0;
    size_t moved = 0;
    for (size_t i = 0, j = 0; i < a_count;) {
        const size_t a_end = (i + 1) * b_count, b_end = (j + 1) * a_count;
        const size_t end = min_size(a_end, b_end);
        cost += (double)(end - moved) * fabs((double)a[i] - b[j]);
        moved = end;
        i = a_end == end ? i + 1 : i;
        j = b_end == end ? j + 1 : j;
    }
    return cost / (double)moved;
}
