#include "metric/spectrum.h"

#include <complex.h>
#include <math.h>
#include <omp.h>

#include "comm/comm.h"

enum { ENOUGH_VALUES = 1 << 21, FEWEST_SAMPLES = 16 };

typedef struct {
    const SampleForm *form;
    size_t cells, longest;
    double complex *turns[MAX_AXES]; // the roots of unity for each axis
    int *bin_of_cell;                // -1 for the mean, and beyond 0.5 cycles a pixel
    size_t bins;
} Plan;

// Cooley and Tukey's transform of every `stride`th value, for any length. The roots of unity for
// this length are every `step`th of `turns`.
static void fourier(double complex *out, const double complex *in, size_t length, size_t stride,
                    const double complex *turns, size_t step, double complex *scratch) {
    if (length == 1) {
        *out = *in;
        return;
    }
    size_t radix = 2;
    while (length % radix)
        radix++;
    const size_t part = length / radix;
    for (size_t r = 0; r < radix; r++)
        fourier(scratch + r * part, in + r * stride, part, stride * radix, turns, step * radix,
                out + r * part);
    for (size_t k = 0, within = 0; k < length; k++) {
        out[k] = scratch[within];
        for (size_t r = 1, turn = k; r < radix; r++) {
            out[k] += scratch[r * part + within] * turns[turn * step];
            turn += turn + k < length ? k : k - length;
        }
        within = within + 1 < part ? within + 1 : 0;
    }
}

static int find_bin(const Plan *plan, size_t cell) {
    double square = 0;
    for (int axis = plan->form->axes - 1; axis >= 0; axis--) {
        const size_t extent = plan->form->extent[axis], k = cell % extent;
        square += pow((double)min_size(k, extent - k) / extent, 2);
        cell /= extent;
    }
    const size_t bin = max_size(1, lround(2 * plan->bins * sqrt(square)));
    return square > 0 && bin <= plan->bins ? (int)bin - 1 : -1;
}

static Status plan_create(Pool *pool, Plan *plan, const SampleForm *form) {
    *plan = (Plan){.form = form, .cells = form->features / form->channels};
    for (int axis = 0; axis < form->axes; axis++) {
        const size_t extent = form->extent[axis];
        plan->longest = max_size(plan->longest, extent);
        TRY(POOL_ALLOC(pool, &plan->turns[axis], extent));
        for (size_t k = 0; k < extent; k++)
            plan->turns[axis][k] = cexp(-2 * M_PI * I * k / extent);
    }
    plan->bins = min_size(plan->longest / 2, SPECTRUM_MAX_BINS);
    TRY(POOL_ALLOC(pool, &plan->bin_of_cell, plan->cells));
    for (size_t cell = 0; cell < plan->cells; cell++)
        plan->bin_of_cell[cell] = find_bin(plan, cell);
    return OK;
}

// `work` has room for the cells and two lines.
static void add_channel(double *power, const Plan *plan, const float *values,
                        double complex *work) {
    double complex *line = work + plan->cells, *scratch = line + plan->longest;
    for (size_t cell = 0; cell < plan->cells; cell++)
        work[cell] = values[cell * plan->form->channels];
    size_t stride = plan->cells;
    for (int axis = 0; axis < plan->form->axes; axis++) {
        const size_t extent = plan->form->extent[axis];
        stride /= extent;
        for (size_t i = 0; i < plan->cells / extent; i++) {
            double complex *start = work + i / stride * stride * extent + i % stride;
            fourier(line, start, extent, stride, plan->turns[axis], 1, scratch);
            for (size_t k = 0; k < extent; k++)
                start[k * stride] = line[k];
        }
    }
    for (size_t cell = 0; cell < plan->cells; cell++)
        if (plan->bin_of_cell[cell] >= 0)
            power[plan->bin_of_cell[cell]] += creal(work[cell] * conj(work[cell]));
}

Status spectrum_measure(Spectrum *spectrum, Points samples, const SampleForm *form) {
    SCOPED_POOL(pool);
    Plan plan;
    TRY(plan_create(&pool, &plan, form));
    const size_t room = plan.cells + 2 * plan.longest;
    const size_t count =
        min_size(samples.count, max_size(FEWEST_SAMPLES, ENOUGH_VALUES / form->features));
    const Range share = comm_share(count);
    double complex *work;
    TRY(POOL_ALLOC(&pool, &work, room * omp_get_max_threads()));
    double power[SPECTRUM_MAX_BINS] = {0}, cells[SPECTRUM_MAX_BINS] = {0};
#pragma omp parallel for reduction(+ : power)
    for (size_t i = share.first; i < range_end(share); i++)
        for (size_t channel = 0; channel < form->channels; channel++)
            add_channel(power, &plan, point_at(samples, i) + channel,
                        work + room * omp_get_thread_num());
    TRY(comm_sum(power, SPECTRUM_MAX_BINS));

    for (size_t cell = 0; cell < plan.cells; cell++)
        if (plan.bin_of_cell[cell] >= 0) cells[plan.bin_of_cell[cell]]++;
    spectrum->bins = plan.bins;
    for (size_t bin = 0; bin < plan.bins; bin++) {
        spectrum->frequency[bin] = (bin + 1) / (2.0 * plan.bins);
        spectrum->power[bin] = power[bin] / (cells[bin] * count * form->features);
    }
    return OK;
}

double spectrum_error(const Spectrum *spectrum, const Spectrum *reference) {
    double sum = 0, bins = 0;
    for (size_t bin = 0; bin < reference->bins; bin++) {
        if (!(reference->power[bin] > 0)) continue;
        sum += fabs(spectrum->power[bin] / reference->power[bin] - 1);
        bins++;
    }
    return sum / bins;
}
