// Rows of numbers would tell of people, so the examples are made up. The rows are cut into small
// crowds of neighbours. Each row gives way to a random blend of its crowd, which has that crowd's
// mean and covariance, and each number is then moved to its column's quantile of the same rank. A
// number that a whole crowd shares, such as a setting of a simulation, stays as it is.
#include "data/sets/condition_examples.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "data/encoding/column_fit.h"
#include "data/sets/weights.h"
#include "data/tables/groups.h"
#include "kernel/random.h"

enum { MOST_EXAMPLES = 4096, MOST_BLENDED = 8, MOST_TRIED_CUTS = 4 };

typedef struct {
    double key;
    size_t row;
} Keyed;

typedef struct {
    size_t rows, width, first_number; // a class comes before the numbers
    double *values;                   // [rows x width], a subsample of the real conditions
    double *people;                   // [rows]
    float *ranks;                     // [rows x width], each value's place in its column
    Keyed *order;                     // [rows], with the rows of each crowd together
    double *spreads;                  // [width], scratch
    double *examples;                 // [rows x width]
    bool *is_shared;                  // [rows x width], for numbers that stay as they are
    double *weights;                  // [rows], of the real rows and then of their examples
    double owed, owing_class;         // see share_weight()
    uint64_t seed;
} Blending;

static int compare_keys(const void *a, const void *b) {
    const Keyed *left = a, *right = b;
    if (left->key != right->key) return left->key < right->key ? -1 : 1;
    return left->row < right->row ? -1 : 1;
}

// Sorts part of the order by one place of `table`, which is [rows x width].
static void sort_by(const Blending *blending, Range part, const double *table, size_t place) {
    Keyed *order = blending->order + part.first;
    for (size_t i = 0; i < part.count; i++)
        order[i].key = table[order[i].row * blending->width + place];
    qsort(order, part.count, sizeof *order, compare_keys);
}

static void find_ranks(const Blending *blending) {
    const Keyed *order = blending->order;
    for (size_t place = blending->first_number; place < blending->width; place++) {
        sort_by(blending, (Range){0, blending->rows}, blending->values, place);
        for (size_t i = 0, rank = 0; i < blending->rows; i++) {
            if (order[i].key != order[rank].key) rank = i;
            blending->ranks[order[i].row * blending->width + place] = (float)rank;
        }
    }
}

// The variance of each number's ranks. A class counts as the widest of all.
static void find_spreads(const Blending *blending, Range part) {
    blending->spreads[0] = INFINITY;
    for (size_t place = blending->first_number; place < blending->width; place++) {
        double sum = 0, squares = 0;
        for (size_t i = part.first; i < range_end(part); i++) {
            const double rank = blending->ranks[blending->order[i].row * blending->width + place];
            sum += rank;
            squares += rank * rank;
        }
        blending->spreads[place] = squares - sum * sum / (double)part.count;
    }
}

// How many of the part's rows it takes to make a crowd, going by `step` from one of its ends.
static size_t rows_for_crowd(const Blending *blending, const Keyed *end, ptrdiff_t step,
                             size_t most) {
    Headcount headcount = {0};
    size_t taken = 0;
    for (; taken < most && !headcount_is_crowd(&headcount); taken++)
        headcount_add(&headcount, blending->people[end[step * (ptrdiff_t)taken].row]);
    return taken;
}

// Gives the length of the first piece: near the middle, between unequal values, and with a crowd on
// both sides. Gives 0 if there is no such cut.
static size_t cut_at_place(const Blending *blending, Range part, size_t place) {
    sort_by(blending, part, blending->values, place);
    const Keyed *order = blending->order + part.first;
    const size_t least = rows_for_crowd(blending, order, 1, part.count);
    const size_t most =
        part.count - rows_for_crowd(blending, order + part.count - 1, -1, part.count);
    size_t best = 0;
    for (size_t cut = least; cut <= most; cut++)
        if (order[cut - 1].key != order[cut].key &&
            min_size(cut, part.count - cut) > min_size(best, part.count - best))
            best = cut;
    return best;
}

static size_t find_cut(const Blending *blending, Range part) {
    find_spreads(blending, part);
    for (size_t tried = 0; tried < min_size(MOST_TRIED_CUTS, blending->width); tried++) {
        size_t widest = 0;
        for (size_t place = 1; place < blending->width; place++)
            if (blending->spreads[place] > blending->spreads[widest]) widest = place;
        const size_t cut = cut_at_place(blending, part, widest);
        if (cut) return cut;
        blending->spreads[widest] = -INFINITY;
    }
    return 0;
}

static double value_at(const Blending *blending, size_t position, size_t place) {
    return blending->values[blending->order[position].row * blending->width + place];
}

// Row `i` of the crowd blends a few rows from itself on, with its own `weights`.
static void blend_place(const Blending *blending, Range crowd, size_t place, const float *weights) {
    const size_t blended = min_size(crowd.count, MOST_BLENDED);
    double mean = 0;
    bool is_shared = true;
    for (size_t i = crowd.first; i < range_end(crowd); i++) {
        mean += value_at(blending, i, place) / (double)crowd.count;
        is_shared &= value_at(blending, i, place) == value_at(blending, crowd.first, place);
    }
    for (size_t i = 0; i < crowd.count; i++) {
        const size_t row = blending->order[crowd.first + i].row, at = row * blending->width + place;
        double offset = 0;
        for (size_t k = 0; k < blended; k++) {
            const double other = value_at(blending, crowd.first + (i + k) % crowd.count, place);
            offset += weights[row * MOST_BLENDED + k] * (other - mean);
        }
        blending->is_shared[at] = is_shared;
        if (!is_shared) blending->examples[at] = mean + offset / sqrt((double)blended);
    }
}

// Each example gets its crowd's mean weight. A crowd with a negative total gets none, and the next
// crowds of its class, which are its neighbours, pay what it owes.
static void share_weight(Blending *blending, Range crowd) {
    const double class = blending->first_number ? value_at(blending, crowd.first, 0) : 0;
    double total = class == blending->owing_class ? -blending->owed : 0;
    for (size_t i = crowd.first; i < range_end(crowd); i++)
        total += blending->weights[blending->order[i].row];
    for (size_t i = crowd.first; i < range_end(crowd); i++)
        blending->weights[blending->order[i].row] = fmax(total, 0) / (double)crowd.count;
    blending->owed = fmax(-total, 0);
    blending->owing_class = class;
}

static Status blend_crowds(Blending *blending) {
    SCOPED_POOL(scratch);
    Range *uncut; // a stack
    float *weights;
    TRY(POOL_ALLOC(&scratch, &uncut, blending->rows));
    TRY(POOL_ALLOC(&scratch, &weights, blending->rows * MOST_BLENDED));
    random_normal(weights, (RandomStream){blending->seed, RANDOM_CONDITIONS, 0}, 0,
                  blending->rows * MOST_BLENDED);
    size_t waiting = 0;
    uncut[waiting++] = (Range){0, blending->rows};
    while (waiting) {
        const Range part = uncut[--waiting];
        const size_t cut = find_cut(blending, part);
        if (cut) {
            uncut[waiting++] = (Range){part.first, cut};
            uncut[waiting++] = (Range){part.first + cut, part.count - cut};
            continue;
        }
        for (size_t place = blending->first_number; place < blending->width; place++)
            blend_place(blending, part, place, weights);
        share_weight(blending, part);
    }
    return OK;
}

// `scores` has the normal score of each rank.
static Status move_to_quantiles(const Blending *blending, Column column, const double *scores) {
    SCOPED_POOL(scratch);
    const size_t place = column.condition;
    const ColumnValues real = {blending->values + place, blending->rows, blending->width,
                               blending->people};
    TRY(column_fit_quantiles(&scratch, &column, &real));
    sort_by(blending, (Range){0, blending->rows}, blending->examples, place);
    for (size_t rank = 0; rank < blending->rows; rank++) {
        const size_t at = blending->order[rank].row * blending->width + place;
        if (!blending->is_shared[at])
            blending->examples[at] = column_quantile(&column, scores[rank]);
    }
    return OK;
}

static bool is_number_of(const Blending *blending, const Column *column) {
    return column->condition >= (int)blending->first_number;
}

static Status draw_subsample(Pool *pool, Blending *blending, const double *values,
                             const Table *table, const size_t *picks) {
    const size_t rows = blending->rows, width = blending->width;
    ColumnValues personal = {0};
    for (size_t i = 0; i < table->column_count && !personal.people; i++)
        if (is_number_of(blending, &table->columns[i]))
            TRY(table_column_values(&personal, table, i));
    TRY(POOL_ALLOC(pool, &blending->values, rows * width));
    TRY(POOL_ALLOC(pool, &blending->people, rows));
    TRY(POOL_ALLOC(pool, &blending->order, rows));
    for (size_t i = 0; i < rows; i++) {
        const size_t row = picks[i];
        memcpy(blending->values + i * width, values + row * width, width * sizeof *values);
        blending->people[i] = person_of(&personal, row);
        blending->order[i].row = i;
    }
    // Whoever knew the weights could undo a blend, so the data itself is their key.
    blending->seed = XXH3_64bits(blending->values, rows * width * sizeof *values);
    return OK;
}

static Status make_up_rows(Condition *condition, const double *values, const Table *table,
                           const Subsample *subsample) {
    SCOPED_POOL(scratch);
    const size_t rows = condition->example_count, width = condition_value_count(condition);
    Blending blending = {rows, width, condition_first_number(condition),
                         .examples = condition->examples, .weights = subsample->weights};
    double *scores;
    TRY(draw_subsample(&scratch, &blending, values, table, subsample->rows));
    TRY(POOL_ALLOC(&scratch, &blending.ranks, rows * width));
    TRY(POOL_ALLOC(&scratch, &blending.is_shared, rows * width));
    TRY(POOL_ALLOC(&scratch, &blending.spreads, width));
    TRY(POOL_ALLOC(&scratch, &scores, rows));
    memcpy(blending.examples, blending.values, rows * width * sizeof *values);
    find_ranks(&blending);
    TRY(blend_crowds(&blending));
    for (size_t rank = 0; rank < rows; rank++)
        scores[rank] = normal_score(((double)rank + 0.5) / (double)rows);
    for (size_t i = 0; i < table->column_count; i++)
        if (is_number_of(&blending, &table->columns[i]))
            TRY(move_to_quantiles(&blending, table->columns[i], scores));
    return OK;
}

static Status choose_rows(Pool *pool, Subsample *subsample, const Table *table) {
    if (table->weights)
        return weights_subsample(pool, subsample, table->weights, table->rows, MOST_EXAMPLES, 0);
    subsample->count = min_size(table->rows, MOST_EXAMPLES);
    TRY(POOL_ALLOC(pool, &subsample->rows, subsample->count));
    TRY(POOL_ALLOC(pool, &subsample->weights, subsample->count));
    for (size_t i = 0; i < subsample->count; i++) {
        subsample->rows[i] =
            random_permuted((RandomStream){0, RANDOM_SUBSAMPLE, 0}, i, table->rows);
        subsample->weights[i] = 1;
    }
    return OK;
}

// Gives each class the total of its rows' weights, or their number.
static Status weigh_classes(Pool *pool, double **totals, const Condition *condition,
                            const double *values, const Table *table) {
    const size_t width = condition_value_count(condition);
    TRY(POOL_ALLOC(pool, totals, condition->classes));
    for (size_t row = 0; condition->classes && row < table->rows; row++)
        (*totals)[(size_t)values[row * width]] += table->weights ? table->weights[row] : 1;
    for (size_t i = 0; i < condition->classes; i++)
        if ((*totals)[i] < 0)
            return FAIL(
                "the weights of the class '%s' have a negative total, so it has no "
                "distribution to learn; merge it with another, or give its samples weight 0",
                condition->class_names[i]);
    return OK;
}

static Status allocate_examples(Pool *pool, Condition *condition, size_t count) {
    condition->example_count = count;
    TRY(POOL_ALLOC(pool, &condition->examples, count * condition_value_count(condition)));
    return POOL_ALLOC(pool, &condition->running_weights, count);
}

static Status accumulate_weights(Condition *condition, const double *weights) {
    double total = 0;
    for (size_t i = 0; i < condition->example_count; i++) {
        total += weights[i];
        condition->running_weights[i] = total;
    }
    return total > 0 ? OK : FAIL("the weights cancel so nearly that no condition is left to draw");
}

Status condition_make_examples(Pool *pool, Condition *condition, const double *values,
                               const Table *table) {
    SCOPED_POOL(scratch);
    double *class_totals;
    TRY(weigh_classes(&scratch, &class_totals, condition, values, table));
    if (!condition->numbers) { // so each class is an example
        TRY(allocate_examples(pool, condition, condition->classes));
        for (size_t i = 0; i < condition->classes; i++)
            condition->examples[i] = (double)i;
        return accumulate_weights(condition, class_totals);
    }
    Subsample subsample;
    TRY(choose_rows(&scratch, &subsample, table));
    TRY(allocate_examples(pool, condition, subsample.count));
    TRY(make_up_rows(condition, values, table, &subsample));
    return accumulate_weights(condition, subsample.weights);
}
