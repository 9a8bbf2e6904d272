#include "nn/conditioning.h"

#include <string.h>

void gan_generator_inputs(float *inputs, const Gan *gan, const float *latents, RandomStream stream,
                          const float *conditions, Range rows) {
    const size_t latent = gan->latent, width = condition_width(&gan->form);
    if (!latents) random_normal(inputs, stream, rows.first * latent, rows.count * latent);
    if (!latents && !width) return;
    // Backwards, so that drawn latents can spread out in place.
    for (size_t row = rows.count; row--;) {
        float *input = inputs + row * (latent + width);
        memmove(input, (latents ? latents : inputs) + row * latent, latent * sizeof *input);
        if (width) memcpy(input + latent, conditions + row * width, width * sizeof *input);
    }
}

// The floats of a sample between one copy of the appended condition and the next.
static size_t run_length(const Gan *gan) {
    const bool at_every_point = gan->appended && gan->critic.architecture == ARCH_DCGAN;
    return at_every_point ? gan->form.channels : gan->form.features;
}

void gan_critic_inputs(float *inputs, const Gan *gan, const float *samples, const float *conditions,
                       size_t rows) {
    if (!gan->appended) {
        memcpy(inputs, samples, rows * gan->form.features * sizeof *inputs);
        return;
    }
    const size_t run = run_length(gan), runs = gan->form.features / run;
    for (size_t row = 0; row < rows; row++) {
        const size_t appended = row * condition_width(&gan->form) + gan->projected;
        for (size_t i = 0; i < runs; i++, samples += run, inputs += run + gan->appended) {
            memcpy(inputs, samples, run * sizeof *inputs);
            for (size_t c = 0; c < gan->appended; c++)
                inputs[run + c] = conditions ? conditions[appended + c] : 0;
        }
    }
}

void gan_sample_gradient(float *gradient, const Gan *gan, const float *input_gradient,
                         size_t rows) {
    const size_t run = run_length(gan);
    for (size_t i = 0; i < rows * gan->form.features / run; i++)
        memcpy(gradient + i * run, input_gradient + i * (run + gan->appended),
               run * sizeof *gradient);
}

float gan_score(const Gan *gan, const float *outputs, const float *condition) {
    float score = outputs[0];
    for (size_t i = 0; i < gan->projected; i++)
        score += outputs[1 + i] * condition[i];
    return score;
}

void gan_score_gradient(float *output_gradient, const Gan *gan, float slope,
                        const float *condition) {
    output_gradient[0] = slope;
    for (size_t i = 0; i < gan->projected; i++)
        output_gradient[1 + i] = slope * condition[i];
}
