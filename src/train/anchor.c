#include "train/anchor.h"

#include <math.h>

#include "comm/comm.h"
#include "kernel/sums.h"

static size_t shard_floats(const Trainer *trainer) {
    return shard_rows(trainer) * trainer->gan.form.features;
}

void anchor_measure(Trainer *trainer, const float *fakes, const float *reals) {
    if (trainer->options->anchor == 0) return;
    trainer->fake_squares = dot_product(fakes, fakes, shard_floats(trainer));
    trainer->real_squares = dot_product(reals, reals, shard_floats(trainer));
}

Status anchor_pull(float *gradient, const float *fakes, const Trainer *trainer) {
    if (trainer->options->anchor == 0) return OK;
    enum { NOTED_FAKES, NOTED_REALS, FAKES, GRADIENT };
    const size_t count = shard_floats(trainer);
    double squares[] = {[NOTED_FAKES] = trainer->fake_squares,
                        [NOTED_REALS] = trainer->real_squares,
                        [FAKES] = dot_product(fakes, fakes, count),
                        [GRADIENT] = dot_product(gradient, gradient, count)};
    TRY(comm_sum(squares, COUNT_OF(squares)));
    const double both = squares[NOTED_FAKES] + squares[NOTED_REALS];
    if (both == 0 || squares[FAKES] == 0) return OK;
    const double excess = (squares[NOTED_FAKES] - squares[NOTED_REALS]) / both;
    const float factor =
        (float)(trainer->options->anchor * excess * sqrt(squares[GRADIENT] / squares[FAKES]));
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        gradient[i] += factor * fakes[i];
    return OK;
}
