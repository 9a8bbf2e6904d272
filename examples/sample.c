/* Prints samples from a trained model, each with the critic's score at the end of its line.
 *   cc sample.c $(pkg-config --cflags --libs wgan) -o sample && ./sample RUN 5 */
#include <stdio.h>
#include <stdlib.h>
#include <wgan/wgan.h>

enum { SEED = 1 };

static int print_samples(const wgan_model *model, size_t count) {
    const size_t size = wgan_sample_size(model), width = wgan_condition_size(model);
    double *samples = calloc(count, (size + width) * sizeof *samples);
    float *scores = calloc(count, sizeof *scores);
    double *conditions = samples && width ? samples + count * size : NULL;
    const int failed = !samples || !scores ||
                       (conditions && wgan_draw_conditions(model, conditions, count, SEED, 0)) ||
                       wgan_sample(model, samples, count, SEED, 0, NULL, conditions) ||
                       wgan_score(model, scores, count, samples, conditions);
    for (size_t index = 0; !failed && index < count; index++) {
        for (size_t i = 0; i < size; i++)
            printf("%.17g ", samples[index * size + i]);
        printf("%.9g\n", scores[index]);
    }
    free(samples);
    free(scores);
    return failed;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s RUN COUNT\n", argv[0]);
        return 2;
    }
    wgan_model *model = wgan_open(argv[1]);
    const int failed = !model || print_samples(model, strtoul(argv[2], NULL, 10)) != 0;
    if (failed) fprintf(stderr, "%s\n", wgan_error());
    wgan_close(model);
    return failed;
}
