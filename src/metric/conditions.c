#include "metric/conditions.h"

#include <math.h>
#include <string.h>

#include "metric/distances.h"
#include "metric/sliced.h"

enum { FEWEST = 5, FEWEST_TO_FAIL = 30, DIRECTIONS = 64 };

static const double DISTINCT = 4;       // times the floor that a group lies from all the data
static const double MISSED = 0.25;      // of real data's gain, for such a group
static const double ABOVE_NOISE = 0.75; // real data's gain over its floor, for `use` to be known

typedef struct {
    Pool *pool; // for the selected points
    const SampleSet *reference, *compared;
    uint64_t seed;
    size_t first_group;
    Points *sources, *sinks; // two for each group from that one on
} Judge;

static Status select_points(Pool *pool, Points *points, const SampleSet *set, Selection selection) {
    const size_t width = condition_value_count(&set->space->codec->condition);
    const size_t features = set->space->features;
    float *values = NULL;
    size_t count = 0, capacity = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (!selection_holds(selection, set->conditions + i * width)) continue;
        TRY(POOL_GROW(pool, &values, &capacity, (count + 1) * features));
        memcpy(values + count++ * features, set->coordinates + i * features,
               features * sizeof *values);
    }
    *points = (Points){values, count, features};
    return OK;
}

static Status measure_sliced(double *distance, const Judge *judge, Points a, Points b) {
    TRY(sliced_w1(distance, a.values, a.count, b.values, b.count, a.features, DIRECTIONS,
                  judge->seed));
    *distance *= judge->reference->space->unit;
    return OK;
}

static Status add_group(ConditionScores *scores, const Judge *judge, Selection selection) {
    ConditionGroup group = {.selection = selection};
    Points real;
    TRY(select_points(judge->pool, &real, judge->reference, selection));
    group.count = real.count;
    for (int side = 0; side < 2; side++) {
        Points chosen;
        TRY(select_points(judge->pool, &chosen, &judge->compared[side], selection));
        if (min_size(real.count, chosen.count) < FEWEST) return OK;
        const Points any = points_part(sample_set_points(&judge->compared[side]), 0, chosen.count);
        TRY(measure_sliced(&group.sliced_w1[side], judge, real, chosen));
        TRY(measure_sliced(&group.sliced_w1_unconditioned[side], judge, real, any));
        judge->sources[2 * (scores->count - judge->first_group) + side] = real;
        judge->sinks[2 * (scores->count - judge->first_group) + side] = chosen;
    }
    scores->groups[scores->count++] = group;
    return OK;
}

static Status add_quarters(ConditionScores *scores, const Judge *judge, size_t part) {
    const SampleSet *reference = judge->reference;
    Quantiles quarters;
    TRY(quantiles_find(&quarters, QUARTERS, &reference->space->codec->condition,
                       reference->conditions, reference->count, part));
    for (size_t i = 0; i < quarters.count; i++)
        TRY(add_group(scores, judge, quarters.each[i]));
    return OK;
}

// Only a condition that moves real data well beyond the noise can be failed. One group alone is
// noisier than their sum, and so needs more.
static void conclude(ConditionScores *scores) {
    double gain[2] = {0, 0}, noise = 0;
    for (ConditionGroup *group = scores->groups; group < scores->groups + scores->count; group++) {
        const double *told = group->sliced_w1, *untold = group->sliced_w1_unconditioned;
        const double weight = group->count;
        for (int side = 0; side < 2; side++)
            gain[side] += weight * (untold[side] - told[side]);
        noise += weight * told[1];
        group->is_missed = group->count >= FEWEST_TO_FAIL && untold[1] > DISTINCT * told[1] &&
                           untold[0] - told[0] < MISSED * (untold[1] - told[1]);
        scores->fails |= group->is_missed;
    }
    scores->use = gain[1] > ABOVE_NOISE * noise ? gain[0] / gain[1] : NAN;
    scores->fails |= scores->use < LEAST_USE;
}

// The groups of the class, or of one number. Their samples are held only meanwhile.
static Status add_groups(ConditionScores *scores, Judge judge, size_t value) {
    SCOPED_POOL(scratch);
    const Space *space = judge.reference->space;
    const Condition *condition = &space->codec->condition;
    const size_t classes = value == 0 ? condition->classes : 0;
    const size_t most_pairs = 2 * max_size(classes, QUARTERS);
    double *exact;
    judge.pool = &scratch;
    judge.first_group = scores->count;
    TRY(POOL_ALLOC(&scratch, &judge.sources, most_pairs));
    TRY(POOL_ALLOC(&scratch, &judge.sinks, most_pairs));
    TRY(POOL_ALLOC(&scratch, &exact, most_pairs));
    for (size_t i = 0; i < classes; i++)
        TRY(add_group(scores, &judge, selection_of_class(i)));
    if (!classes) TRY(add_quarters(scores, &judge, value));
    const size_t pairs = 2 * (scores->count - judge.first_group);
    TRY(exact_w1_each(exact, judge.sources, judge.sinks, pairs));
    for (size_t i = 0; i < pairs; i++)
        scores->groups[judge.first_group + i / 2].w1[i % 2] = exact[i] * space->unit;
    return OK;
}

Status conditions_measure(Pool *pool, ConditionScores *scores, const SampleSet *reference,
                          const SampleSet compared[2], uint64_t seed) {
    const Condition *condition = &reference->space->codec->condition;
    const size_t parts = min_size(condition_part_count(condition), MOST_JUDGED_PARTS);
    const Judge judge = {.reference = reference, .compared = compared, .seed = seed};
    *scores = (ConditionScores){0};
    TRY(POOL_ALLOC(pool, &scores->groups, condition->classes + QUARTERS * parts));
    for (size_t value = 0; value < parts; value++)
        TRY(add_groups(scores, judge, value));
    conclude(scores);
    return OK;
}
