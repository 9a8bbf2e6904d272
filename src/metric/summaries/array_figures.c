#include "metric/summaries/array_figures.h"

#include <math.h>

static bool is_masked(const SampleForm *form, size_t feature) {
    return form->masked && form->masked[feature];
}

static size_t channel_stride(const SampleForm *form) {
    return form->axes ? form->channels : 1;
}

static ChannelFigures measure_channel(const ArrayPlan *plan, const double *values, size_t channel) {
    const size_t stride = channel_stride(plan->form), length = plan->form->features;
    ChannelFigures figures = {.least = INFINITY, .greatest = -INFINITY};
    double count = 0, squares = 0;
    for (size_t i = channel; i < length; i += stride) {
        if (isnan(values[i])) continue;
        count++;
        figures.total += values[i];
        figures.occupancy += values[i] != 0 ? 1 : 0;
        figures.least = values[i] < figures.least ? values[i] : figures.least;
        figures.greatest = values[i] > figures.greatest ? values[i] : figures.greatest;
    }
    if (fabs(figures.total - plan->fixed_total[channel]) <= plan->total_slack)
        figures.total = plan->fixed_total[channel]; // rounding must not tell samples apart
    figures.mean = figures.total / count;
    for (size_t i = channel; i < length; i += stride)
        if (!isnan(values[i])) squares += (values[i] - figures.mean) * (values[i] - figures.mean);
    figures.spread = sqrt(squares / count);
    figures.occupancy /= count;
    return figures;
}

static double measure_contrast(const SampleForm *form, const float *encoded, size_t channel) {
    double sum = 0, squares = 0, count = 0;
    for (size_t i = channel; i < form->features; i += form->channels) {
        if (is_masked(form, i) || is_masked(form, i + 1)) continue;
        const double gap = encoded[i] - encoded[i + 1];
        sum += gap;
        squares += gap * gap;
        count++;
    }
    return sqrt(fmax(0, squares / count - pow(sum / count, 2)));
}

static double sum_at_place(const double *values, size_t length, Slicing slicing, size_t place) {
    double sum = 0;
    for (size_t run = place * slicing.stride; run < length; run += slicing.extent * slicing.stride)
        for (size_t i = run; i < run + slicing.stride; i++)
            sum += isnan(values[i]) ? 0 : values[i];
    return sum;
}

static Profile measure_profile(const ArrayPlan *plan, const double *values, Slicing slicing) {
    Profile profile = {0};
    double total = 0, first_moment = 0, second_moment = 0;
    for (size_t slab = 0; slab < slicing.slabs; slab++) {
        const Range cells = slab_cells(slicing, slab);
        for (size_t place = cells.first; place < range_end(cells); place++) {
            const double sum = sum_at_place(values, plan->form->features, slicing, place);
            profile.slabs[slab] += sum;
            total += sum;
            first_moment += sum * (place + 1);
            second_moment += sum * (place + 1) * (place + 1);
        }
    }
    for (size_t slab = 0; plan->is_amount && slab < slicing.slabs; slab++)
        profile.slabs[slab] /= total;
    profile.centre = first_moment / total;
    profile.width = sqrt(fmax(0, second_moment / total - profile.centre * profile.centre));
    return profile;
}

// Gives the mean.
static double measure_moments(ArrayFigures *figures, const SampleForm *form, const float *encoded) {
    double count = 0, sum = 0, second = 0, third = 0, fourth = 0;
    for (size_t i = 0; i < form->features; i++) {
        if (is_masked(form, i)) continue;
        count++;
        sum += encoded[i];
    }
    const double mean = sum / count;
    for (size_t i = 0; i < form->features; i++) {
        const double gap = is_masked(form, i) ? 0 : encoded[i] - mean, square = gap * gap;
        second += square;
        third += square * gap;
        fourth += square * square;
    }
    figures->spread = sqrt(second / count);
    figures->skewness = third / count / pow(figures->spread, 3);
    figures->kurtosis = fourth / count / pow(figures->spread, 4);
    return mean;
}

// Sums over the differences between some pairs of neighbours.
typedef struct {
    double count, sizes, squares, cubes;
} StepSums;

static void add_steps(StepSums *sums, const SampleForm *form, const float *encoded, size_t from,
                      size_t to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (is_masked(form, from + i) || is_masked(form, to + i)) continue;
        const double step = encoded[to + i] - encoded[from + i];
        sums->count++;
        sums->sizes += fabs(step);
        sums->squares += step * step;
        sums->cubes += step * step * step;
    }
}

static double root_mean_square(StepSums sums) {
    return sqrt(sums.squares / sums.count);
}

static Texture measure_texture(const SampleForm *form, const float *encoded, Slicing along) {
    const size_t stride = along.stride, last = (along.extent - 1) * stride;
    StepSums by_parity[2] = {{0}}, edge = {0};
    for (size_t line = 0; line < form->features; line += along.extent * stride) {
        for (size_t place = 0; place + 1 < along.extent; place++)
            add_steps(&by_parity[place % 2], form, encoded, line + place * stride,
                      line + (place + 1) * stride, stride);
        add_steps(&edge, form, encoded, line + last, line, stride);
    }
    const StepSums even = by_parity[0], odd = by_parity[1];
    const double count = even.count + odd.count, step = sqrt((even.squares + odd.squares) / count);
    return (Texture){
        .step = step,
        .edge = root_mean_square(edge) / step,
        .evenness = (even.sizes + odd.sizes) / count / step,
        .lean = (even.cubes + odd.cubes) / count / pow(step, 3),
        .checkering = root_mean_square(even) / root_mean_square(odd),
    };
}

// A cell at the end of a line is compared with the start of the next, which matters little.
static void count_peaks(ArrayFigures *figures, const ArrayPlan *plan, const float *encoded,
                        double high) {
    const size_t length = plan->form->features, margin = plan->slicings[0].stride;
    size_t peaks = 0, high_peaks = 0;
    for (size_t i = margin; i + margin < length; i++) {
        bool is_peak = !is_masked(plan->form, i);
        for (size_t axis = 0; axis < plan->slicing_count; axis++) {
            const size_t stride = plan->slicings[axis].stride;
            is_peak &= (encoded[i] > encoded[i - stride]) & (encoded[i] > encoded[i + stride]);
        }
        peaks += is_peak ? 1 : 0;
        high_peaks += is_peak && encoded[i] > high ? 1 : 0;
    }
    figures->peaks = (double)peaks / length;
    figures->high_peaks = (double)high_peaks / length;
}

void measure_channel_figures(ArrayFigures *figures, const ArrayPlan *plan, const double *values) {
    for (size_t channel = 0; channel < plan->channels; channel++)
        figures->channels[channel] = measure_channel(plan, values, channel);
}

void measure_shape_figures(ArrayFigures *figures, const ArrayPlan *plan, const double *values,
                           const float *encoded) {
    const SampleForm *form = plan->form;
    figures->peak_share = figures->channels[0].greatest / figures->channels[0].total;
    for (size_t axis = 0; axis < plan->slicing_count; axis++)
        figures->profiles[axis] = measure_profile(plan, values, plan->slicings[axis]);
    const double mean = measure_moments(figures, form, encoded);
    if (!form->axes) return;
    for (size_t channel = 0; channel + 1 < plan->channels; channel++)
        figures->channels[channel].contrast = measure_contrast(form, encoded, channel);
    for (int axis = 0; axis < form->axes; axis++)
        figures->textures[axis] = measure_texture(form, encoded, plan->slicings[axis]);
    count_peaks(figures, plan, encoded, mean + figures->spread);
}
