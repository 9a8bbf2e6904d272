#include "metric/summaries/summaries.h"

#include <math.h>
#include <stdarg.h>

Status summaries_add(Pool *pool, Summaries *summaries, Summary summary, const char *name_format,
                     ...) {
    va_list arguments;
    va_start(arguments, name_format);
    const Status named = pool_format_list(pool, &summary.name, name_format, arguments);
    va_end(arguments);
    TRY(named);
    TRY(POOL_GROW(pool, &summaries->all, &summaries->capacity, summaries->count + 1));
    summaries->all[summaries->count++] = summary;
    return OK;
}

double read_one_value(const Summary *summary, const Summaries *summaries, SampleFacts facts) {
    (void)summaries;
    return facts.values[summary->first];
}

void summaries_read(double *values, const Summaries *summaries, SampleFacts facts) {
    for (size_t i = 0; i < summaries->count; i++) {
        const double value = summaries->all[i].read(&summaries->all[i], summaries, facts);
        values[i] = isfinite(value) ? value : NAN;
    }
}

Status summaries_choose(Pool *pool, Summaries *summaries, const SampleSet *real) {
    *summaries = (Summaries){.codec = real->space->codec};
    if (summaries->codec->form.kind == DATA_TABLE)
        return choose_table_summaries(pool, summaries, real);
    return choose_array_summaries(pool, summaries, real);
}

Status summaries_measure(double *values, const Summaries *summaries, const SampleSet *set) {
    if (summaries->arrays) return measure_array_summaries(values, summaries, set);
#pragma omp parallel for
    for (size_t i = 0; i < set->count; i++)
        summaries_read(values + i * summaries->count, summaries,
                       (SampleFacts){.values = set->values + i * summaries->codec->value_count});
    return OK;
}
