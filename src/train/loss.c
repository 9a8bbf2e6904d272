#include "train/loss.h"

#include <math.h>

Term score_itself(double score) {
    return (Term){score, 1};
}

static Term minus_score(double score) {
    return (Term){-score, -1};
}

// For the plain GAN a score is a logit, and p is its sigmoid.

static Term minus_log_one_minus_p(double score) {
    return (Term){fmax(score, 0) + log1p(exp(-fabs(score))), 1 / (1 + exp(-score))};
}

static Term minus_log_p(double score) {
    const Term mirrored = minus_log_one_minus_p(-score);
    return (Term){mirrored.value, -mirrored.slope};
}

static Term log_one_minus_p(double score) {
    const Term negated = minus_log_one_minus_p(score);
    return (Term){-negated.value, -negated.slope};
}

const Loss losses[] = {
    [LOSS_WGAN] = {minus_score, score_itself, minus_score, CLIPPED},
    [LOSS_WGAN_GP] = {minus_score, score_itself, minus_score, PENALISED},
    [LOSS_WGAN_SN] = {minus_score, score_itself, minus_score, SPECTRALLY_NORMALISED},
    [LOSS_GAN] = {minus_log_p, minus_log_one_minus_p, minus_log_p, UNCONSTRAINED},
    [LOSS_GAN_MINIMAX] = {minus_log_p, minus_log_one_minus_p, log_one_minus_p, UNCONSTRAINED},
};
