// The summaries of a table's rows: the columns, their fine structure, and how they relate.
#include <math.h>
#include <stdlib.h>

#include "data/encoding/column_units.h"
#include "metric/summaries/summaries.h"

enum {
    MOST_COLUMNS = 1024,
    MOST_RELATED_COLUMNS = 64,
    MOST_RELATIONS = 24,
    MOST_REMAINDERS = 8,
    PROBED_ROWS = 2000,
    FEWEST_PROBED = 20,
};

static const double DAY = 86400, HOUR = 3600;
static const double TIGHT = 0.8;       // a relation's spread, over that of its steadier column
static const double OFTEN_ROUND = 0.2; // more of the values than chance would make so
// Finer steps come from how many digits a program printed, and say nothing about the data.
static const double FINEST_ROUND_STEP = 0.009;
static const double FEWEST_ROUND_STEPS = 10; // within a column's range

// Sums of decimals differ in their last bits, which must not tell equal values apart.
static double to_grain(double value, double grain) {
    return grain > 0 ? round(value / grain) * grain : value;
}

static double read_difference(const Summary *summary, const Summaries *all, SampleFacts row) {
    (void)all;
    return to_grain(row.values[summary->first] - row.values[summary->second], summary->grain);
}

static double read_ratio(const Summary *summary, const Summaries *all, SampleFacts row) {
    (void)all;
    return row.values[summary->first] / row.values[summary->second];
}

static double read_hour(const Summary *summary, const Summaries *all, SampleFacts row) {
    (void)all;
    const double seconds = row.values[summary->first];
    return (seconds - DAY * floor(seconds / DAY)) / HOUR;
}

static double read_weekday(const Summary *summary, const Summaries *all, SampleFacts row) {
    (void)all;
    const double days = floor(row.values[summary->first] / DAY) + 3; // 1970 began on a Thursday
    return 1 + days - 7 * floor(days / 7);
}

static bool is_multiple(double value, double grain) {
    return fabs(value / grain - round(value / grain)) < 1e-6;
}

static double read_is_round(const Summary *summary, const Summaries *all, SampleFacts row) {
    (void)all;
    return is_multiple(row.values[summary->first], summary->grain) ? 1 : 0;
}

static double read_remainder(const Summary *summary, const Summaries *all, SampleFacts row) {
    const Rule *rule = &all->rules.all[summary->first];
    return to_grain(row.values[rule->column] - rule_sum(rule, row.values), summary->grain);
}

static double read_breaks_a_rule(const Summary *summary, const Summaries *all, SampleFacts row) {
    (void)summary;
    for (size_t i = 0; i < all->rules.count; i++)
        if (rule_is_broken(&all->rules.all[i], all->codec->columns, row.values)) return 1;
    return 0;
}

size_t rule_breaks(const Rule *rule, const SampleSet *set) {
    const Codec *codec = set->space->codec;
    size_t breaks = 0;
    for (size_t row = 0; row < set->count; row++)
        if (rule_is_broken(rule, codec->columns, set->values + row * codec->value_count)) breaks++;
    return breaks;
}

static double value_at(const SampleSet *set, size_t row, size_t column) {
    return set->values[row * set->space->codec->value_count + column];
}

// By how much more of the values are multiples of `grain` than chance would make so. Zeros, and
// a range of few such steps, say nothing.
static double round_excess(const SampleSet *real, size_t column, double grain, double written) {
    double count = 0, multiples = 0, low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < real->count; row++) {
        const double value = value_at(real, row, column);
        if (isnan(value) || value == 0) continue;
        count++;
        if (is_multiple(value, grain)) multiples++;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    if (count < FEWEST_PROBED || high - low < FEWEST_ROUND_STEPS * grain) return 0;
    return multiples / count - written / grain;
}

static Status add_roundness(Pool *pool, Summaries *summaries, const SampleSet *real, size_t index) {
    static const double of_numbers[] = {5, 10, 25, 50, 100, 500, 1000, 10000}; // written steps
    static const double of_dates[] = {60, 300, 900, 3600, 86400};              // seconds
    const Column *column = &summaries->codec->columns[index];
    const bool is_date = column->kind == COLUMN_DATE;
    const double written = column_grain(column);
    double best = OFTEN_ROUND, chosen = 0;
    for (size_t i = 0; written > 0 && i < (is_date ? COUNT_OF(of_dates) : COUNT_OF(of_numbers));
         i++) {
        const double grain = is_date ? of_dates[i] : of_numbers[i] * written;
        const double excess = round_excess(real, index, grain, written);
        if (excess <= best || grain < FINEST_ROUND_STEP) continue;
        best = excess;
        chosen = grain;
    }
    if (chosen == 0) return OK;
    const Summary flag = {
        .family = FAMILY_FINE, AS_FLAG, .read = read_is_round, index, .grain = chosen};
    return summaries_add(pool, summaries, flag, "%s is a multiple of %g%s", column->name, chosen,
                         is_date ? " seconds" : "");
}

static Status add_column(Pool *pool, Summaries *summaries, const SampleSet *real, size_t index) {
    const Column *column = &summaries->codec->columns[index];
    Summary summary = {.family = FAMILY_COLUMN, AS_NUMBER, column, read_one_value, index};
    if (column->kind == COLUMN_CATEGORY) summary.notation = AS_CATEGORY;
    if (column->kind == COLUMN_DATE) summary.notation = AS_DATE;
    TRY(summaries_add(pool, summaries, summary, "%s", column->name));
    if (column->kind == COLUMN_CATEGORY) return OK;
    TRY(add_roundness(pool, summaries, real, index));
    if (column->kind != COLUMN_DATE) return OK;
    summary = (Summary){.family = FAMILY_FINE, .read = read_weekday, index};
    TRY(summaries_add(pool, summaries, summary, "the weekday of %s (1 is Monday)", column->name));
    if (column->step >= DAY) return OK;
    summary.read = read_hour;
    return summaries_add(pool, summaries, summary, "the hour of %s", column->name);
}

// Two columns whose difference or ratio varies less than either of them.
typedef struct {
    size_t larger, smaller;
    bool is_ratio;
    double tightness;
} Relation;

typedef struct {
    double count, mean, squares;
} Running;

static void running_add(Running *running, double value) {
    const double gap = value - running->mean;
    running->mean += gap / ++running->count;
    running->squares += gap * (value - running->mean);
}

// `a` and `b` are two columns, or their logarithms, with NaN where there is none.
static Relation relate(Relation relation, const double *a, const double *b, size_t rows) {
    Running of_a = {0}, of_b = {0}, of_gap = {0};
    for (size_t row = 0; row < rows; row++) {
        if (isnan(a[row]) || isnan(b[row])) continue;
        running_add(&of_a, a[row]);
        running_add(&of_b, b[row]);
        running_add(&of_gap, a[row] - b[row]);
    }
    const double steadier = fmin(of_a.squares, of_b.squares);
    const bool is_measurable = of_gap.count >= fmax(FEWEST_PROBED, rows / 4.0) && steadier > 0;
    relation.tightness = is_measurable ? sqrt(of_gap.squares / steadier) : INFINITY;
    if (of_gap.mean >= 0) return relation;
    return (Relation){relation.smaller, relation.larger, relation.is_ratio, relation.tightness};
}

static int tightest_first(const void *a, const void *b) {
    const Relation *x = a, *y = b;
    return (x->tightness > y->tightness) - (x->tightness < y->tightness);
}

static Status add_relation(Pool *pool, Summaries *summaries, Relation relation) {
    const Column *a = &summaries->codec->columns[relation.larger];
    const Column *b = &summaries->codec->columns[relation.smaller];
    const Summary summary = {
        .family = FAMILY_RELATION,
        .notation = a->kind == COLUMN_DATE ? AS_DURATION : AS_NUMBER,
        .read = relation.is_ratio ? read_ratio : read_difference,
        .first = relation.larger,
        .second = relation.smaller,
        .grain = fmin(column_grain(a), column_grain(b)),
    };
    return summaries_add(pool, summaries, summary, "%s %s %s", a->name,
                         relation.is_ratio ? "/" : "-", b->name);
}

static Status add_relations(Pool *pool, Summaries *summaries, const SampleSet *real) {
    SCOPED_POOL(scratch);
    const Column *columns = summaries->codec->columns;
    size_t numbers[MOST_RELATED_COLUMNS], count = 0, found = 0;
    for (size_t i = 0; i < summaries->codec->value_count && count < MOST_RELATED_COLUMNS; i++)
        if (column_is_number(&columns[i])) numbers[count++] = i;
    const size_t rows = real->count;
    double *plain, *logs; // [count x rows]
    Relation *relations;
    TRY(POOL_ALLOC(&scratch, &plain, count * rows));
    TRY(POOL_ALLOC(&scratch, &logs, count * rows));
    TRY(POOL_ALLOC(&scratch, &relations, count * count));
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < rows; row++) {
            const double value = value_at(real, row, numbers[i]);
            const bool has_log = value > 0 && columns[numbers[i]].kind != COLUMN_DATE;
            plain[i * rows + row] = value;
            logs[i * rows + row] = has_log ? log(value) : NAN;
        }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++) {
            Relation pair = {numbers[i], numbers[j], .is_ratio = true};
            relations[found++] = relate(pair, logs + i * rows, logs + j * rows, rows);
            pair.is_ratio = false;
            if (columns_may_share_a_unit(&columns[numbers[i]], &columns[numbers[j]]))
                relations[found++] = relate(pair, plain + i * rows, plain + j * rows, rows);
        }
    qsort(relations, found, sizeof *relations, tightest_first);
    for (size_t i = 0; i < min_size(found, MOST_RELATIONS) && relations[i].tightness < TIGHT; i++)
        TRY(add_relation(pool, summaries, relations[i]));
    return OK;
}

// What a total holds besides its known parts.
static Status add_remainder(Pool *pool, Summaries *summaries, size_t index) {
    const Column *columns = summaries->codec->columns;
    const Rule *rule = &summaries->rules.all[index];
    const char *name = columns[rule->column].name;
    Summary summary = {.family = FAMILY_RELATION,
                       .read = read_remainder,
                       index,
                       .grain = column_grain(&columns[rule->column])};
    for (const RuleTerm *term = rule->terms; term < rule->terms + rule->term_count; term++) {
        summary.grain = fmin(summary.grain, column_grain(&columns[term->column]));
        TRY(pool_format(pool, &name, "%s - %s", name, columns[term->column].name));
    }
    return summaries_add(pool, summaries, summary, "%s", name);
}

static void drop_broken_rules(Summaries *summaries, const SampleSet *real) {
    Rules *rules = &summaries->rules;
    size_t kept = 0;
    for (size_t i = 0; i < rules->count; i++)
        if (!rule_breaks(&rules->all[i], real)) rules->all[kept++] = rules->all[i];
    rules->count = kept;
}

static Status add_rules(Pool *pool, Summaries *summaries, const SampleSet *real) {
    SCOPED_POOL(scratch);
    const Codec *codec = summaries->codec;
    const Rules *rules = &summaries->rules;
    SampleSet unrelated; // the rows of one person would seem to confirm what is true of them alone
    TRY(sample_set_one_a_group(&scratch, &unrelated, real));
    const Rows rows = {unrelated.values, unrelated.count, codec->value_count};
    TRY(rules_find(pool, &summaries->rules, codec->columns, rows, NULL));
    drop_broken_rules(summaries, real);
    for (size_t i = 0, added = 0; i < rules->count && added < MOST_REMAINDERS; i++) {
        if (rules->all[i].kind != RULE_AT_LEAST || rules->all[i].term_count < 2) continue;
        TRY(add_remainder(pool, summaries, i));
        added++;
    }
    if (!rules->count) return OK;
    const Summary flag = {.family = FAMILY_RULES, AS_FLAG, .read = read_breaks_a_rule};
    return summaries_add(pool, summaries, flag, "a rule is broken");
}

// A very wide table gives evenly spaced columns. The errors of single columns cover the rest.
Status choose_table_summaries(Pool *pool, Summaries *summaries, const SampleSet *real) {
    const Codec *codec = summaries->codec;
    const SampleSet probe = sample_set_part(real, 0, PROBED_ROWS);
    for (size_t i = 0; i < codec->value_count; i += divide_up(codec->value_count, MOST_COLUMNS))
        if (column_is_learned(&codec->columns[i]) && codec->columns[i].condition < 0)
            TRY(add_column(pool, summaries, &probe, i));
    TRY(add_relations(pool, summaries, &probe));
    return add_rules(pool, summaries, real);
}
