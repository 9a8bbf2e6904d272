#include "metric/scores.h"

#include <math.h>

const MeasureInfo measures[MEASURE_COUNT] = {
    {"w1", "Wasserstein-1", "the mean distance that a sample must move, by exact transport"},
    {"sliced_w1", "sliced W1", "the same along random directions"},
    {"tv", "total variation", "the share of the histogram that differs"},
    {"kl", "KL divergence", "infinite if one bin of real data has no sample"},
    {"js", "JS divergence", "at most log 2 = 0.693"},
    {"precision", "precision", "the share of samples that lie among real data"},
    {"recall", "recall", "the share of real data that lies among samples"},
    {"frechet", "Frechet distance", "squared, in the data's principal components"},
    {"spectrum_error", "spectrum error", "the mean relative error of the power spectrum"},
    {"column_error", "column error", "the mean KS or total variation distance of a column"},
    {"correlation_error", "correlation error", "the mean error for a pair of columns"},
    {"detector_auc", "detector AUC", "how well a fresh classifier tells samples from real data"},
};

Scores scores_none(void) {
    Scores scores;
    for (int i = 0; i < MEASURE_COUNT; i++)
        scores.of[i] = NAN;
    return scores;
}
