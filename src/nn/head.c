#include "nn/head.h"

#include "kernel/simd.h"
#include "kernel/threads.h"

VECTORISED static void uniform_to_gumbel(float *noise, size_t count) {
    for (size_t i = 0; i < count; i++)
        noise[i] = -simd_log(-simd_log(noise[i]));
}

VECTORISED static void exponentiate(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = simd_expm1(values[i]) + 1;
}

// Runs are short, so the logarithms and exponentials go over the whole row, where they vectorise.
static void draw_row(float *sample, float *noise, const Gan *gan, bool exact) {
    const Range *runs = gan->form.one_hots, *end = runs + gan->form.one_hot_count;
    uniform_to_gumbel(noise, gan->form.features);
    for (const Range *run = runs; run < end; run++) {
        size_t winner = run->first;
        for (size_t i = run->first; i < range_end(*run); i++) {
            noise[i] += sample[i];
            if (noise[i] > noise[winner]) winner = i;
        }
        const float top = noise[winner];
        for (size_t i = run->first; i < range_end(*run); i++) {
            sample[i] = i == winner;
            noise[i] = (noise[i] - top) / gan->temperature;
        }
    }
    if (exact) return;
    exponentiate(noise, gan->form.features);
    for (const Range *run = runs; run < end; run++) {
        float total = 0;
        for (size_t i = run->first; i < range_end(*run); i++)
            total += noise[i];
        for (size_t i = run->first; i < range_end(*run); i++)
            sample[i] = noise[i] / total;
    }
}

void head_forward(float *samples, float *noise, const Gan *gan, RandomStream stream, Range rows,
                  bool exact) {
    const size_t features = gan->form.features;
    if (!gan->form.one_hot_count) return;
#pragma omp parallel
    {
        const Range mine = thread_share(rows.count, 1);
        random_uniform(noise + mine.first * features, stream, (rows.first + mine.first) * features,
                       mine.count * features);
        for (size_t row = mine.first; row < range_end(mine); row++)
            draw_row(samples + row * features, noise + row * features, gan, exact);
    }
}

void head_backward(float *gradient, const float *samples, const Gan *gan, size_t rows) {
    for (size_t row = 0; row < rows; row++)
        for (size_t r = 0; r < gan->form.one_hot_count; r++) {
            const size_t first = row * gan->form.features + gan->form.one_hots[r].first;
            const size_t end = first + gan->form.one_hots[r].count;
            float mean = 0;
            for (size_t i = first; i < end; i++)
                mean += gradient[i] * samples[i];
            for (size_t i = first; i < end; i++)
                gradient[i] = samples[i] * (gradient[i] - mean) / gan->temperature;
        }
}
