#include "metric/detector/split.h"

#include "kernel/simd.h"
#include "metric/line.h"

double split_auc(const float *logits, Range places, float *room) {
    const size_t pairs = places.count / 2;
    float *real = room, *generated = room + pairs, *scratch = room + 2 * pairs;
    for (size_t i = 0; i < pairs; i++) {
        real[i] = logits[places.first + 2 * i];
        generated[i] = logits[places.first + 2 * i + 1];
    }
    line_sort(real, scratch, pairs);
    line_sort(generated, scratch, pairs);
    double wins = 0;
    for (size_t i = 0, below = 0, not_above = 0; i < pairs; i++) {
        while (below < pairs && real[below] < generated[i])
            below++;
        while (not_above < pairs && real[not_above] <= generated[i])
            not_above++;
        wins += (below + not_above) / 2.0; // a tie is half a win
    }
    return wins / pairs / pairs;
}

float logistic_gradient(float logit, size_t place) {
    return (simd_tanh(logit / 2) + (row_is_generated(place) ? -1 : 1)) / 2;
}
