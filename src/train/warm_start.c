#include "train/warm_start.h"

#include <string.h>

#include "base/log.h"
#include "comm/node.h"
#include "data/encoding/codec_match.h"
#include "nn/carry_over.h"
#include "train/model.h"

static Status take_old_weights(Trainer *trainer, const char *checkpoint) {
    SCOPED_POOL(scratch);
    const Weights *generator = &trainer->generator, *critic = &trainer->critic;
    Model *old;
    CodecMatch match;
    TRY(model_open(&scratch, &old, checkpoint));
    TRY(codec_match(&scratch, &match, trainer->codec, old->codec));
    const Counterparts data = {match.features, match.condition};
    TRY(status_in(network_carry_over(generator->parameters, &trainer->gan.generator,
                                     old->generator.parameters, &old->gan.generator, data),
                  "--init-from needs a generator of the same shape"));
    if (generator->average)
        memcpy(generator->average, generator->parameters, generator->count * sizeof(float));

    float *trial; // apart, so that a critic that half fits leaves nothing behind
    TRY(POOL_ALLOC(&scratch, &trial, critic->count));
    memcpy(trial, critic->parameters, critic->count * sizeof *trial);
    if (network_carry_over(trial, &trainer->gan.critic, old->critic.parameters, &old->gan.critic,
                           data) == OK)
        memcpy(critic->parameters, trial, critic->count * sizeof *trial);
    else
        log_warning("the old critic does not fit, so it starts afresh (%s)", status_message());
    return OK;
}

Status warm_start(Trainer *trainer, const char *checkpoint) {
    TRY(node_barrier()); // no rank is still reading the random weights
    if (node_rank() == 0) TRY(take_old_weights(trainer, checkpoint));
    TRY(node_barrier());
    if (trainer->spectral.network) spectral_start(&trainer->spectral, trainer->options->seed);
    return OK;
}
