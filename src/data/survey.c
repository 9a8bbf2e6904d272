#include "data/survey.h"

#include "kernel/threads.h"

static uint64_t common_divisor(uint64_t divisor, uint64_t other) {
    while (other && divisor != 1) {
        const uint64_t smaller = divisor % other;
        divisor = other;
        other = smaller;
    }
    return divisor;
}

static inline void survey_value(Survey *survey, ColumnKind kind, double value, double above) {
    if (isnan(value)) {
        survey->missing++;
        return;
    }
    survey->low = value < survey->low ? value : survey->low;
    survey->high = value > survey->high ? value : survey->high;
    if (survey->has_fractions || kind == COLUMN_CATEGORY) return;
    const double size = fabs(kind == COLUMN_DATE ? nearbyint(1000 * value) : value);
    survey->has_fractions = size >= 0x1p63 || size != (double)(int64_t)size;
    survey->skips |= value != above + 1;
    if (!survey->has_fractions) survey->divisor = common_divisor(survey->divisor, (uint64_t)size);
}

// Column by column, so that a survey stays in registers. The rows are few enough for the cache.
static void survey_rows(Survey *surveys, const Table *table, Range rows) {
    const size_t count = table->column_count;
    for (size_t i = 0; i < count; i++) {
        Survey survey = surveys[i];
        const double *value = table->values + rows.first * count + i;
        double above = rows.first ? *(value - count) : *value - 1;
        for (size_t row = 0; row < rows.count; row++, above = *value, value += count)
            survey_value(&survey, table->columns[i].kind, *value, above);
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
