#include "data/spectrum/power.h"

#include <fftw3.h>
#include <math.h>
#include <string.h>

#include "kernel/taper.h"

static const size_t longest_window[] = {[1] = 2048, [2] = 128, [3] = 32}; // by the number of axes

static void coordinates_of(size_t at[MAX_AXES], const size_t *grid, size_t point) {
    for (int axis = MAX_AXES - 1; axis >= 0; axis--) {
        at[axis] = point % grid[axis];
        point /= grid[axis];
    }
}

size_t spectra_place(const Spectra *spectra, const ptrdiff_t offset[MAX_AXES]) {
    size_t place = 0;
    for (int axis = 0; axis < MAX_AXES; axis++)
        place = place * spectra->grid[axis] +
                (spectra->grid[axis] + offset[axis]) % spectra->grid[axis];
    return place;
}

size_t spectra_lag(const Spectra *spectra, size_t place, size_t from) {
    if (spectra->sample.axes == 1)
        return place >= from ? place - from : place + spectra->points - from; // far quicker
    size_t end[MAX_AXES], start[MAX_AXES];
    ptrdiff_t offset[MAX_AXES];
    coordinates_of(end, spectra->grid, place);
    coordinates_of(start, spectra->grid, from);
    for (int axis = 0; axis < MAX_AXES; axis++)
        offset[axis] = (ptrdiff_t)end[axis] - (ptrdiff_t)start[axis];
    return spectra_place(spectra, offset);
}

static void load(const Spectra *spectra, const double *values) {
    for (size_t i = 0; i < spectra->points; i++) {
        spectra->work[i][0] = values[i];
        spectra->work[i][1] = 0;
    }
}

void spectra_transform(double *values, const Spectra *spectra) {
    load(spectra, values);
    fftw_execute(spectra->plan);
    for (size_t i = 0; i < spectra->points; i++)
        values[i] = spectra->work[i][0];
}

// Of what is in `work`.
static void add_power(double *power, const Spectra *spectra) {
    fftw_execute(spectra->plan);
    for (size_t i = 0; i < spectra->points; i++)
        power[i] +=
            spectra->work[i][0] * spectra->work[i][0] + spectra->work[i][1] * spectra->work[i][1];
}

static void fill_taper(const Spectra *spectra) {
    for (size_t point = 0; point < spectra->points; point++) {
        size_t at[MAX_AXES];
        double weight = 1;
        coordinates_of(at, spectra->grid, point);
        for (int axis = 0; axis < MAX_AXES; axis++) {
            const double place = ((double)at[axis] + 0.5) / (double)spectra->window[axis];
            if (spectra->is_tapered[axis])
                weight *= place < 1 ? taper_weight(place, spectra->sample.axes) : 0;
        }
        spectra->taper[point] = weight;
    }
    load(spectra, spectra->taper);
    add_power(spectra->taper_overlap, spectra);
    spectra_transform(spectra->taper_overlap, spectra);
    for (size_t i = spectra->points; i--;)
        spectra->taper_overlap[i] /= spectra->taper_overlap[0];
}

static void release_plan(void *plan) {
    fftw_destroy_plan(plan);
}

Status spectra_create(Pool *pool, Spectra *spectra, const SampleForm *form) {
    *spectra = (Spectra){extent_of(grid_of_form(form), form->channels), .points = 1};
    int sizes[MAX_AXES];
    for (int axis = 0; axis < MAX_AXES; axis++) {
        const size_t size = spectra->sample.grid[axis];
        spectra->window[axis] = min_size(size, longest_window[form->axes]);
        const bool wraps =
            form->is_periodic[axis] && !form->is_piece && spectra->window[axis] == size;
        spectra->is_tapered[axis] = !wraps && size > 1;
        spectra->grid[axis] = spectra->is_tapered[axis] ? 2 * spectra->window[axis] : size;
        spectra->points *= spectra->grid[axis];
        sizes[axis] = (int)spectra->grid[axis];
    }
    TRY(POOL_ALLOC(pool, &spectra->taper, spectra->points));
    TRY(POOL_ALLOC(pool, &spectra->taper_overlap, spectra->points));
    TRY(POOL_ALLOC(pool, &spectra->work, spectra->points));
    // An estimated plan does not depend on timing, so that a run repeats.
    spectra->plan =
        fftw_plan_dft(MAX_AXES, sizes, spectra->work, spectra->work, FFTW_FORWARD, FFTW_ESTIMATE);
    if (!spectra->plan) return FAIL("FFTW cannot transform %zu points", spectra->points);
    TRY(pool_adopt(pool, spectra->plan, release_plan));
    fill_taper(spectra);
    return OK;
}

// Window `index` of those that fit side by side in a sample.
static void load_window(const Spectra *spectra, const float *channel_values, const size_t *windows,
                        size_t index, double mean) {
    const size_t *window = spectra->window, *grid = spectra->grid;
    const Extent sample = spectra->sample;
    size_t at[MAX_AXES];
    coordinates_of(at, windows, index);
    memset(spectra->work, 0, spectra->points * sizeof *spectra->work);
    for (size_t z = 0; z < window[0]; z++)
        for (size_t y = 0; y < window[1]; y++) {
            const size_t line = (at[0] * window[0] + z) * sample.grid[1] + at[1] * window[1] + y;
            const size_t from = line * sample.grid[2] + at[2] * window[2];
            const size_t to = (z * grid[1] + y) * grid[2];
            for (size_t x = 0; x < window[2]; x++)
                spectra->work[to + x][0] =
                    spectra->taper[to + x] * (channel_values[(from + x) * sample.channels] - mean);
        }
}

void spectra_add(double *power, const Spectra *spectra, ChannelOf values) {
    const Extent sample = spectra->sample;
    size_t windows[MAX_AXES], each = 1;
    for (int axis = 0; axis < MAX_AXES; axis++)
        each *= windows[axis] = sample.grid[axis] / spectra->window[axis];
    for (size_t i = 0; i < values.count * each; i++) {
        load_window(spectra, values.samples + i / each * extent_floats(sample) + values.channel,
                    windows, i % each, values.mean);
        add_power(power, spectra);
    }
}

void spectra_blur(double *power, const Spectra *spectra) {
    spectra_transform(power, spectra);
    for (size_t i = 0; i < spectra->points; i++)
        power[i] *= spectra->taper_overlap[i] / (double)spectra->points;
    spectra_transform(power, spectra);
}
