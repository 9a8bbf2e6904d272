#include "metric/group_copies.h"

#include <math.h>

#include "data/values/value_type.h"

enum { MOST_GROUPS = 2000, MOST_SAMPLES = 5000, MOST_FIELDS = 64, FEWEST_GROUPS = 5 };

static const double FIXED = 0.95; // of the rows that follow one of their group, which agree with it
static const double SURE = 3.3;   // standard errors
static const double NOTABLE = 0.55; // where about a tenth of the groups are copied

static double value_at(const SampleSet *set, size_t row, size_t column) {
    return set->values[row * set->space->codec->value_count + column];
}

static bool are_equal(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

// A column that is nearly always the same anyway, such as a rare event, is no field of a group.
static bool is_fixed(const SampleSet *set, size_t column) {
    double within = 0, equal_within = 0, across = 0, equal_across = 0;
    for (size_t row = 1; row < set->count; row++) {
        const bool is_equal = are_equal(value_at(set, row, column), value_at(set, row - 1, column));
        if (set->groups[row] == set->groups[row - 1]) {
            within++;
            if (is_equal) equal_within++;
        } else {
            across++;
            if (is_equal) equal_across++;
        }
    }
    return within >= FEWEST_GROUPS && equal_within >= FIXED * within &&
           equal_across < FIXED * across;
}

// In standard deviations. Two categories, or a number and a missing one, are 1 apart.
static double field_gap(const Space *space, size_t column, double a, double b) {
    if (are_equal(a, b)) return 0;
    if (isnan(a) || isnan(b) || space->codec->columns[column].kind == COLUMN_CATEGORY) return 1;
    return (a - b) * space->gain[column];
}

// The squared distance from each group's fields to those of the nearest sample.
static void measure_groups(double *distances, const GroupCopies *result, const SampleSet *groups,
                           const SampleSet *samples) {
#pragma omp parallel for
    for (size_t group = 0; group < groups->count; group++) {
        double nearest = INFINITY;
        for (size_t sample = 0; sample < samples->count; sample++) {
            double sum = 0;
            for (size_t i = 0; i < result->column_count && sum < nearest; i++) {
                const size_t column = result->columns[i];
                sum += pow(field_gap(groups->space, column, value_at(groups, group, column),
                                     value_at(samples, sample, column)),
                           2);
            }
            nearest = sum < nearest ? sum : nearest;
        }
        distances[group] = nearest;
    }
}

// Mann and Whitney's test, with the variance that these ranks have under any shuffle of the groups.
// `distances` has those of the training groups first.
static Status conclude(GroupCopies *result, const double *distances) {
    SCOPED_POOL(scratch);
    const size_t count = result->training_groups + result->held_out_groups;
    const double pairs = (double)result->training_groups * result->held_out_groups;
    double *sorted, excess = 0, squares = 0;
    TRY(POOL_ALLOC(&scratch, &sorted, count));
    for (size_t i = 0; i < count; i++)
        sorted[i] = distances[i];
    values_sort(sorted, count);
    for (size_t i = 0; i < count; i++) {
        const size_t below = values_search(sorted, count, distances[i]);
        const size_t not_above = values_search(sorted, count, nextafter(distances[i], INFINITY));
        const double from_middle = (below + not_above) / 2.0 - count / 2.0;
        if (i < result->training_groups) excess -= from_middle;
        squares += from_middle * from_middle;
    }
    const double error = sqrt(pairs * squares / count / (count - 1));
    result->nearer_training = 0.5 + excess / pairs;
    result->copies = excess > SURE * error && result->nearer_training > NOTABLE;
    return OK;
}

Status group_copies_measure(Pool *pool, GroupCopies *result, const SampleSet *generated,
                            const SampleSet *held_out, Dataset *training) {
    SCOPED_POOL(scratch);
    const Space *space = held_out->space;
    const SampleSet samples = sample_set_part(generated, 0, MOST_SAMPLES);
    SampleSet rows, seen, unseen;
    double *distances;
    *result = (GroupCopies){.nearer_training = NAN};
    TRY(POOL_ALLOC(pool, &result->columns, MOST_FIELDS));
    for (size_t i = 0; i < space->codec->value_count && result->column_count < MOST_FIELDS; i++)
        if (space->coordinates[i].count && is_fixed(held_out, i))
            result->columns[result->column_count++] = i;
    if (!result->column_count) return OK;
    TRY(sample_set_read_grouped(&scratch, &rows, space, training,
                                (Range){0, dataset_count(training)},
                                min_size(MOST_SAMPLES, sample_set_limit(space)), 0));
    TRY(sample_set_one_a_group(&scratch, &seen, &rows));
    TRY(sample_set_one_a_group(&scratch, &unseen, held_out));
    seen.count = result->training_groups = min_size(seen.count, MOST_GROUPS);
    unseen.count = result->held_out_groups = min_size(unseen.count, MOST_GROUPS);
    if (min_size(seen.count, unseen.count) < FEWEST_GROUPS) return OK;
    TRY(POOL_ALLOC(&scratch, &distances, seen.count + unseen.count));
    measure_groups(distances, result, &seen, &samples);
    measure_groups(distances + seen.count, result, &unseen, &samples);
    return conclude(result, distances);
}
