#include "data/tables/survey.h"

#include "kernel/threads.h"

static uint64_t common_divisor(uint64_t divisor, uint64_t other) {
    while (other && divisor != 1) {
        const uint64_t smaller = divisor % other;
        divisor = other;
        other = smaller;
    }
    return divisor;
}

static void survey_range(Survey *survey, const double *values, size_t count, size_t stride) {
    double low = survey->low, high = survey->high;
    size_t missing = 0;
    for (size_t i = 0; i < count * stride; i += stride) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
        missing += isnan(values[i]) ? 1 : 0;
    }
    survey->low = low;
    survey->high = high;
    survey->missing += missing;
}

static void survey_steps(Survey *survey, const Table *table, size_t index, Range rows) {
    const size_t stride = table->column_count;
    const bool is_moment = column_holds_moments(&table->columns[index]);
    for (size_t row = rows.first; row < range_end(rows) && !survey->has_fractions; row++) {
        const double *value = table->values + row * stride + index;
        if (isnan(*value)) continue;
        // Dates and times count in milliseconds.
        const double size = fabs(is_moment ? nearbyint(1000 * *value) : *value);
        survey->has_fractions = size >= 0x1p63 || size != (double)(int64_t)size;
        survey->skips |= row > 0 && *value != *(value - stride) + 1;
        if (!survey->has_fractions)
            survey->divisor = common_divisor(survey->divisor, (uint64_t)size);
    }
}

// Column by column. The rows are few enough for the cache.
static void survey_rows(Survey *surveys, const Table *table, Range rows) {
    const size_t count = table->column_count;
    for (size_t i = 0; i < count; i++) {
        Survey survey = surveys[i]; // a copy, which stays in registers
        survey_range(&survey, table->values + rows.first * count + i, rows.count, count);
        if (!table->columns[i].categories) survey_steps(&survey, table, i, rows);
        surveys[i] = survey;
    }
}

static void unite(Survey *survey, const Survey *other) {
    survey->missing += other->missing;
    survey->low = fmin(survey->low, other->low);
    survey->high = fmax(survey->high, other->high);
    survey->has_fractions |= other->has_fractions;
    survey->divisor = common_divisor(survey->divisor, other->divisor);
    survey->skips |= other->skips;
}

Status table_survey(Pool *pool, Survey **surveys, const Table *table) {
    enum { ROWS_AT_ONCE = 128 };
    const size_t count = table->column_count, total = omp_get_max_threads() * count;
    TRY(POOL_ALLOC(pool, surveys, total));
    for (size_t i = 0; i < total; i++)
        (*surveys)[i] = (Survey){.low = INFINITY, .high = -INFINITY};
#pragma omp parallel if (table->rows * count >= PARALLEL_FROM)
    for (Range rows = {0}; range_next_piece(&rows, thread_share(table->rows, 1), ROWS_AT_ONCE);)
        survey_rows(*surveys + omp_get_thread_num() * count, table, rows);
    for (size_t i = count; i < total; i++)
        unite(&(*surveys)[i % count], &(*surveys)[i]);
    return OK;
}
