/* Prints samples from a trained model, each with the critic's score at the end of its line.
 *   cc sample.c $(pkg-config --cflags --libs wgan) -o sample && ./sample RUN 5 */
#include <stdio.h>
#include <stdlib.h>
#include <wgan/wgan.h>

enum { SEED = 1 };

static int print_samples(const wgan_model *model, size_t count) {
    const size_t size = wgan_sample_size(model), width = wgan_condition_size(model);
    double *sample = calloc(size + width, sizeof *sample);
    if (!sample) return -1;
    double *condition = width ? sample + size : NULL;
    int status = 0;
    /* One at a time for brevity. Asking for hundreds in a call is much faster. */
    for (size_t index = 0; index < count; index++) {
        float score;
        status = (condition && wgan_draw_conditions(model, condition, 1, SEED, index)) ||
                 wgan_sample(model, sample, 1, SEED, index, NULL, condition) ||
                 wgan_score(model, &score, 1, sample, condition);
        if (status != 0) break;
        for (size_t i = 0; i < size; i++)
            printf("%.17g ", sample[i]);
        printf("%.9g\n", score);
    }
    free(sample);
    return status;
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
