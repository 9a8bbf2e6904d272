// Several judges learn from each fold: the best single clues, and a network for each view. Rows
// that none of them learned from decide whose logits are summed, and yet others score that sum.
#include "metric/detector/detector.h"

#include <math.h>
#include <string.h>

#include "comm/comm.h"
#include "kernel/threads.h"
#include "metric/detector/classifier.h"
#include "metric/detector/views.h"

enum { FOLDS = 4, CHOOSING_ONE_IN = 6, JUDGES = 1 + VIEW_COUNT };

typedef struct {
    const Clues *clues;
    uint64_t seed;
    size_t first_fold;
    double *aucs;
} Folds;

// Folds are runs of samples, which keeps the rows of a group together.
static Status make_split(Pool *pool, Split *split, size_t count, size_t fold) {
    const Range scored = range_part(count / 2, fold, FOLDS);
    const size_t rest = count / 2 - scored.count, choosing = divide_up(rest, CHOOSING_ONE_IN);
    size_t *rows;
    TRY(POOL_ALLOC(pool, &rows, count));
    for (size_t place = 0; place < count; place++)
        rows[place] = (place + 2 * range_end(scored)) % count;
    *split = (Split){rows, count, .learning = {0, 2 * (rest - choosing)},
                     .choosing = {2 * (rest - choosing), 2 * choosing},
                     .scoring = {2 * rest, 2 * scored.count}};
    return OK;
}

static Status judge_view(float *logits, View view, const Folds *folds, const ChosenClues *chosen,
                         const Split *split) {
    SCOPED_POOL(scratch);
    Points inputs;
    TRY(view_inputs(&scratch, &inputs, view, folds->clues, chosen, split));
    return inputs.features ? classifier_judge(logits, inputs, split, folds->seed) : OK;
}

// `logits` is [JUDGES x places], and `team` has a bit for each judge that takes part.
static void sum_team(float *sum, const float *logits, size_t places, unsigned team) {
    memset(sum, 0, places * sizeof *sum);
    for (int judge = 0; judge < JUDGES; judge++)
        for (size_t place = 0; team & (1u << judge) && place < places; place++)
            sum[place] += logits[judge * places + place];
}

static Status run_fold(void *context, size_t index) {
    SCOPED_POOL(pool);
    const Folds *folds = context;
    const size_t fold = folds->first_fold + index, places = folds->clues->rows;
    Split split;
    ChosenClues chosen;
    float *logits, *sum, *room;
    TRY(make_split(&pool, &split, places, fold));
    TRY(POOL_ALLOC(&pool, &logits, JUDGES * places));
    TRY(POOL_ALLOC(&pool, &sum, places));
    TRY(POOL_ALLOC(&pool, &room, 2 * places));
    TRY(clues_choose(&chosen, folds->clues, &split));
    TRY(singles_judge(logits, &chosen, &split));
    for (View view = 0; view < VIEW_COUNT; view++) {
        if (split_auc(logits + view * places, split.choosing, room) >= PERFECT_AUC) break;
        TRY(judge_view(logits + (1 + view) * places, view, folds, &chosen, &split));
    }
    double best = -1;
    for (unsigned team = (1u << JUDGES) - 1; team > 0; team--) {
        sum_team(sum, logits, places, team);
        const double auc = split_auc(sum, split.choosing, room);
        if (auc <= best) continue;
        best = auc;
        folds->aucs[fold] = split_auc(sum, split.scoring, room);
    }
    return OK;
}

// Hanley and McNeil's formula. Each fold learns from the rows that score the others, which may
// double the variance.
static double standard_error(double auc, double real, double generated) {
    const double two_real = auc / (2 - auc) - auc * auc;
    const double two_generated = 2 * auc * auc / (1 + auc) - auc * auc;
    const double variance =
        (auc * (1 - auc) + (generated - 1) * two_real + (real - 1) * two_generated) /
        (real * generated);
    return sqrt(2 * fmax(variance, 0));
}

Status detector_run(Detection *detection, const Lineup *lineup) {
    SCOPED_POOL(pool);
    const Range mine = comm_share(FOLDS);
    const double count = lineup->real->count, independent = count * lineup->independence;
    double aucs[FOLDS] = {0}, auc = 0;
    Clues clues;
    Status status = mine.count ? clues_gather(&pool, &clues, lineup) : OK;
    if (status == OK)
        status =
            threads_run(mine.count, run_fold, &(Folds){&clues, lineup->seed, mine.first, aucs});
    TRY(comm_agree(status));
    TRY(comm_gather_shares(aucs, FOLDS, sizeof *aucs));
    for (int fold = 0; fold < FOLDS; fold++)
        auc += aucs[fold] / FOLDS;
    *detection = (Detection){auc, standard_error(auc, independent, count),
                             standard_error(0.5, independent, count)};
    return OK;
}
