#include "metric/summaries/responses.h"

#include <math.h>
#include <string.h>

#include "kernel/threads.h"
#include "metric/line.h"

enum { MOST_WITNESSES = 8 }; // summaries that one part is judged by

// Real data must show an effect at this many times what noise would, in variance. Then picking the
// strongest among many summaries hardly inflates it.
static const double CLEAR_EFFECT = 50;

typedef struct {
    double weights[MOST_TERMS];
    double noise; // the variance that the fit leaves
} Fit;

typedef struct {
    const Yardstick *yardstick;
    const Summarised *samples;
    double *inverse;  // for the samples' conditions
    Fit *real, *fake; // of each summary
} Fits;

static void fit_side(Fit *fit, double *levels, const Yardstick *yardstick, const Summarised *set,
                     const double *inverse, size_t summary) {
    const Design *design = &yardstick->design;
    bounded_levels(levels, yardstick, set, summary);
    design_fit(fit->weights, design, inverse, set->terms, levels, set->count);
    for (size_t i = 0; i < set->count; i++)
        fit->noise += pow(levels[i] - design_apply(design, fit->weights, set->terms, i), 2);
    fit->noise /= set->count - design->terms;
}

static Status fit_summary(void *context, size_t summary) {
    SCOPED_POOL(scratch);
    const Fits *fits = context;
    const Yardstick *yardstick = fits->yardstick;
    double *levels;
    if (summary_is_discrete(&yardstick->summaries.all[summary])) return OK;
    TRY(POOL_ALLOC(&scratch, &levels, max_size(yardstick->real.count, fits->samples->count)));
    fit_side(&fits->real[summary], levels, yardstick, &yardstick->real, yardstick->design.inverse,
             summary);
    fit_side(&fits->fake[summary], levels, yardstick, fits->samples, fits->inverse, summary);
    return OK;
}

// The sum over the samples of the product of two fits' effects. `overlaps` is what the part's terms
// have that the other terms do not explain.
static double shared_effect(const Fit *a, const Fit *b, const double *overlaps, Range part) {
    double sum = 0;
    for (size_t i = 0; i < part.count; i++)
        for (size_t j = 0; j < part.count; j++)
            sum += a->weights[part.first + i] * overlaps[i * part.count + j] *
                   b->weights[part.first + j];
    return sum;
}

static Status judge_part(Response *response, const Fits *fits, Range part) {
    SCOPED_POOL(scratch);
    const Design *design = &fits->yardstick->design;
    const size_t count = fits->yardstick->summaries.count;
    double *overlaps, *clarities;
    *response = (Response){NAN, NAN, 0};
    if (!part.count) return OK;
    TRY(POOL_ALLOC(&scratch, &overlaps, part.count * part.count));
    TRY(POOL_ALLOC(&scratch, &clarities, count));
    for (size_t i = 0; i < part.count; i++)
        memcpy(overlaps + i * part.count,
               design->inverse + (part.first + i) * design->terms + part.first,
               part.count * sizeof *overlaps);
    TRY(matrix_invert(overlaps, part.count));
    for (size_t i = 0; i < count; i++) {
        const Fit *real = &fits->real[i];
        if (real->noise > 0) clarities[i] = shared_effect(real, real, overlaps, part) / real->noise;
    }
    response->summary = index_of_largest(clarities, count);
    double weight = 0, use = 0, error = 0;
    for (int witness = 0; witness < MOST_WITNESSES; witness++) {
        const size_t i = index_of_largest(clarities, count);
        if (clarities[i] < CLEAR_EFFECT + 3.0 * part.count) break;
        const Fit *real = &fits->real[i], *fake = &fits->fake[i];
        // Noise alone gives each term one variance of effect.
        const double effect = (clarities[i] - part.count) * real->noise;
        use += clarities[i] * shared_effect(real, fake, overlaps, part) / effect;
        error += clarities[i] * sqrt((real->noise + fake->noise) / effect);
        weight += clarities[i];
        clarities[i] = 0;
    }
    response->use = use / weight;
    response->error = error / weight; // as if the witnesses all said the same
    return OK;
}

Status responses_measure(Pool *pool, Response **responses, const Yardstick *yardstick,
                         const Summarised *samples) {
    SCOPED_POOL(scratch);
    const Design *design = &yardstick->design;
    const size_t count = yardstick->summaries.count;
    Fits fits = {.yardstick = yardstick, .samples = samples};
    TRY(POOL_ALLOC(pool, responses, design->part_count));
    if (!design->part_count) return OK;
    TRY(POOL_ALLOC(&scratch, &fits.real, count));
    TRY(POOL_ALLOC(&scratch, &fits.fake, count));
    TRY(design_invert(&scratch, &fits.inverse, design, samples->terms, samples->count));
    TRY(threads_run(count, fit_summary, &fits));
    for (size_t part = 0; part < design->part_count; part++)
        TRY(judge_part(&(*responses)[part], &fits, design->parts[part]));
    return OK;
}
