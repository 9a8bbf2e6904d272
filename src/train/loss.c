#include "train/loss.h"

#include <math.h>

static Term minus_score(double score, double margin) {
    (void)margin;
    return (Term){-score, -1};
}

static Term fake_score(double score, double margin) {
    if (margin > 0 && score <= -margin) return (Term){0, 0};
    return (Term){margin + score, 1};
}

static Term minus_real_score(double score, double margin) {
    const Term mirrored = fake_score(-score, margin);
    return (Term){mirrored.value, -mirrored.slope};
}

// For the plain GAN a score is a logit, and p is its sigmoid.

static Term minus_log_one_minus_p(double score, double margin) {
    (void)margin;
    return (Term){fmax(score, 0) + log1p(exp(-fabs(score))), 1 / (1 + exp(-score))};
}

static Term minus_log_p(double score, double margin) {
    const Term mirrored = minus_log_one_minus_p(-score, margin);
    return (Term){mirrored.value, -mirrored.slope};
}

static Term log_one_minus_p(double score, double margin) {
    const Term negated = minus_log_one_minus_p(score, margin);
    return (Term){-negated.value, -negated.slope};
}

const Loss losses[] = {
    [LOSS_WGAN] = {minus_real_score, fake_score, minus_score, CLIPPED},
    [LOSS_WGAN_GP] = {minus_real_score, fake_score, minus_score, PENALISED},
    [LOSS_WGAN_SN] = {minus_real_score, fake_score, minus_score, SPECTRALLY_NORMALISED},
    [LOSS_HINGE] = {minus_real_score, fake_score, minus_score, UNCONSTRAINED},
    [LOSS_GAN] = {minus_log_p, minus_log_one_minus_p, minus_log_p, UNCONSTRAINED},
    [LOSS_GAN_MINIMAX] = {minus_log_p, minus_log_one_minus_p, log_one_minus_p, UNCONSTRAINED},
};
