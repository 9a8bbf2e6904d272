#include "data/values/seam.h"

static double squared_gap(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

// A sample is [lines][extent][stride].
void seam_add(Seam *seam, const float *first, const float *last, const SampleForm *form, int axis) {
    const size_t extent = form->extent[axis], steps = extent - 1;
    size_t stride = form->channels;
    for (int later = axis + 1; later < form->axes; later++)
        stride *= form->extent[later];
    for (size_t start = 0; steps > 0 && start < form->features; start += extent * stride) {
        const float *line = first + start, *end = last + start + steps * stride;
        seam->across += squared_gap(line, end, stride);
        seam->beside += squared_gap(line, line + stride, stride) / 2;
        seam->beside += squared_gap(end, end - stride, stride) / 2;
        seam->inside += squared_gap(line, line + stride, steps * stride) / (double)steps;
        seam->distant += squared_gap(line, line + extent / 2 * stride, stride);
    }
}
