#include "nn/head.h"

#include "kernel/simd.h"
#include "kernel/threads.h"

// A hard draw carries what its gradient needs: each loser holds its probability times this, which
// is too little for the critic to notice.
static const float faint = 0x1p-30f;

VECTORISED static void uniform_to_gumbel(float *noise, size_t count) {
    for (size_t i = 0; i < count; i++)
        noise[i] = -simd_log(-simd_log(noise[i]));
}

VECTORISED static void exponentiate(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = simd_expm1(values[i]) + 1;
}

// Makes the run one-hot, and leaves the exponents of the softmax in `noise`.
static void draw_run(float *sample, float *noise, size_t count, float temperature) {
    size_t winner = 0;
    float top_logit = sample[0];
    for (size_t i = 0; i < count; i++) {
        noise[i] += sample[i];
        winner = noise[i] > noise[winner] ? i : winner;
        top_logit = sample[i] > top_logit ? sample[i] : top_logit;
    }
    const float top = noise[winner];
    for (size_t i = 0; i < count; i++) {
        noise[i] = temperature > 0 ? (noise[i] - top) / temperature : sample[i] - top_logit;
        sample[i] = i == winner ? 1 : 0;
    }
}

// Runs are short, so the logarithms and exponentials go over the whole row, where they vectorise.
static void draw_row(float *sample, float *noise, const Gan *gan, DrawUse use) {
    const Range *runs = gan->form.one_hots, *end = runs + gan->form.one_hot_count;
    uniform_to_gumbel(noise, gan->form.features);
    for (const Range *run = runs; run < end; run++)
        draw_run(sample + run->first, noise + run->first, run->count, gan->temperature);
    if (use == FOR_SAMPLING) return;
    exponentiate(noise, gan->form.features);
    const bool is_hard = gan->temperature == 0;
    for (const Range *run = runs; run < end; run++) {
        float total = 0;
        for (size_t i = run->first; i < range_end(*run); i++)
            total += noise[i];
        for (size_t i = run->first; i < range_end(*run); i++)
            sample[i] = is_hard ? sample[i] + noise[i] * (faint / total) : noise[i] / total;
    }
}

// Real samples are 0 in the masked features, so anything else would give a fake away.
static void clear_masked(float *values, const SampleForm *form, size_t rows) {
    if (!form->masked) return;
    for (size_t row = 0; row < rows; row++, values += form->features)
        for (size_t i = 0; i < form->features; i++)
            values[i] = form->masked[i] ? 0 : values[i];
}

void head_draw(float *samples, float *noise, const Gan *gan, RandomStream stream, Range rows,
               DrawUse use) {
    const size_t features = gan->form.features;
    clear_masked(samples, &gan->form, rows.count);
    if (!gan->form.one_hot_count) return;
#pragma omp parallel
    {
        const Range mine = thread_share(rows.count, 1);
        random_uniform(noise + mine.first * features, stream, (rows.first + mine.first) * features,
                       mine.count * features);
        for (size_t row = mine.first; row < range_end(mine); row++)
            draw_row(samples + row * features, noise + row * features, gan, use);
    }
}

static void soft_backward(float *gradient, const float *sample, size_t count, float temperature) {
    float mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += gradient[i] * sample[i];
    for (size_t i = 0; i < count; i++)
        gradient[i] = sample[i] * (gradient[i] - mean) / temperature;
}

// With probabilities p, draw d and J(q) = diag(q) - q q', the estimate at the gradient g is
//     (2 J((p + d) / 2) - J(p) / 2) g.
// That comes to p (g - g[winner]) / 2 for each loser, and the sum is 0.
static void hard_backward(float *gradient, const float *sample, size_t count) {
    size_t winner = 0;
    for (size_t i = 0; i < count; i++)
        winner = sample[i] == 1 ? i : winner;
    const float drawn = gradient[winner];
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        gradient[i] = sample[i] / faint * (gradient[i] - drawn) / 2; // 0 for the winner
        total += gradient[i];
    }
    gradient[winner] = -total;
}

void head_backward(float *gradient, const float *samples, const Gan *gan, size_t rows) {
    const Range *runs = gan->form.one_hots, *end = runs + gan->form.one_hot_count;
    clear_masked(gradient, &gan->form, rows);
    if (!gan->form.one_hot_count) return;
#pragma omp parallel for
    for (size_t row = 0; row < rows; row++)
        for (const Range *run = runs; run < end; run++) {
            const size_t first = row * gan->form.features + run->first;
            if (gan->temperature > 0)
                soft_backward(gradient + first, samples + first, run->count, gan->temperature);
            else
                hard_backward(gradient + first, samples + first, run->count);
        }
}
