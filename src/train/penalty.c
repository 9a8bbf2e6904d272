#include "train/penalty.h"

#include <math.h>

#include "kernel/sums.h"
#include "nn/walk.h"

bool penalty_is_due(const Trainer *trainer) {
    return trainer->loss->constraint == PENALISED &&
           trainer->progress.critic_updates % trainer->options->penalty_every == 0;
}

Status penalty_forward(Trainer *trainer) {
    float *real_share = trainer->scratch;
    random_uniform(real_share,
                   trainer_stream(trainer, RANDOM_MIXING, trainer->progress.critic_updates),
                   trainer->batching.shard.first, shard_rows(trainer));
    return tangent_forward_mixed(&trainer->critic_pass, real_share);
}

static double excess_of(double norm, PenaltyForm form) {
    if (form == PENALTY_ZERO_CENTRED) return norm;
    return form == PENALTY_ONE_SIDED && norm < 1 ? 0 : norm - 1;
}

Status penalty_propagate(double *penalty, Trainer *trainer) {
    const TrainingOptions *options = trainer->options;
    Pass *pass = &trainer->critic_pass;
    const size_t view = pass->network->view, width = extent_floats(pass->network->layers[view].out);
    // A penalty on every k-th update is k times as strong, so that its mean stays the same.
    const double weight =
        options->penalty * (double)options->penalty_every / (double)trainer->batching.batch;
    TRY(walk_back_to(pass, view, MIXED_SLOT));

    const float *slope = pass_deltas(pass, view, MIXED_SLOT); // dD/dx
    float *direction = tangent_direction(pass);               // the penalty's gradient in that
    *penalty = 0;
    for (size_t row = 0; row < shard_rows(trainer); row++, slope += width, direction += width) {
        const double norm = sqrt(dot_product(slope, slope, width));
        const double excess = excess_of(norm, options->penalty_form);
        const float factor = norm > 0 ? (float)(2 * weight * excess / norm) : 0;
        *penalty += weight * excess * excess;
        for (size_t i = 0; i < width; i++)
            direction[i] = factor * slope[i];
    }
    return tangent_propagate(pass);
}
