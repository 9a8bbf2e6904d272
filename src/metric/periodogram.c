#include "metric/periodogram.h"

#include <fftw3.h>
#include <math.h>
#include <omp.h>

#include "data/values/seam.h"
#include "kernel/taper.h"

enum { PROBED_VALUES = 1 << 20, FEWEST_PROBES = 8, NO_BAND = -1 };

size_t longest_extent(const SampleForm *form) {
    size_t longest = 0;
    for (int axis = 0; axis < form->axes; axis++)
        longest = max_size(longest, form->extent[axis]);
    return longest;
}

const char *frequency_unit(const SampleForm *form) {
    if (form->axes == 1) return "cycles a step";
    return form->kind == DATA_IMAGES ? "cycles a pixel" : "cycles a cell";
}

// This asks less than the data set's test for periodic axes: white noise has no jump either.
static bool wraps_around(Points real, const SampleForm *form, int axis) {
    const size_t probes = max_size(FEWEST_PROBES, PROBED_VALUES / form->features);
    Seam seam = {0};
    for (size_t i = 0; i < min_size(real.count, probes); i++)
        seam_add(&seam, point_at(real, i), point_at(real, i), form, axis);
    return seam.across <= VISIBLE_JUMP * seam.inside;
}

static double taper_at(const Periodogram *periodogram, size_t cell) {
    const SampleForm *form = periodogram->form;
    double weight = 1;
    for (int axis = form->axes - 1; axis >= 0; axis--) {
        const size_t extent = form->extent[axis];
        const double place = (cell % extent + 0.5) / extent;
        cell /= extent;
        if (form->axes == 1 || !periodogram->is_periodic[axis])
            weight *= taper_weight(place, form->axes);
    }
    return weight;
}

static Status make_taper(Pool *pool, Periodogram *periodogram) {
    double mean_square = 0;
    TRY(POOL_ALLOC(pool, &periodogram->taper, periodogram->cells));
    for (size_t cell = 0; cell < periodogram->cells; cell++) {
        periodogram->taper[cell] = taper_at(periodogram, cell);
        mean_square += pow(periodogram->taper[cell], 2) / periodogram->cells;
    }
    for (size_t cell = 0; cell < periodogram->cells; cell++)
        periodogram->taper[cell] /= sqrt(mean_square);
    return OK;
}

// One thread's arrays. FFTW wants them aligned as those that it planned with, which a pool's are.
typedef struct {
    double *cells;
    fftw_complex *modes;
} Workspace;

static Status workspace_create(Pool *pool, Workspace *work, const Periodogram *periodogram) {
    TRY(POOL_ALLOC(pool, &work->cells, periodogram->cells));
    return POOL_ALLOC(pool, &work->modes, periodogram->modes);
}

static void release_plan(void *plan) {
    fftw_destroy_plan(plan);
}

// The transform of real values keeps half of the last axis, since the rest mirrors it.
static size_t kept_of_last_axis(const SampleForm *form) {
    return form->extent[form->axes - 1] / 2 + 1;
}

Status periodogram_create(Pool *pool, Periodogram *periodogram, Points real,
                          const SampleForm *form) {
    SCOPED_POOL(scratch);
    const size_t cells = form->features / form->channels;
    *periodogram = (Periodogram){
        .form = form,
        .cells = cells,
        .modes = cells / form->extent[form->axes - 1] * kept_of_last_axis(form),
    };
    int extents[MAX_AXES];
    for (int axis = 0; axis < form->axes; axis++) {
        extents[axis] = (int)form->extent[axis];
        periodogram->is_periodic[axis] = wraps_around(real, form, axis);
    }
    TRY(make_taper(pool, periodogram));
    Workspace work;
    TRY(workspace_create(&scratch, &work, periodogram));
    // An estimated plan does not depend on timing, so that the figures repeat.
    periodogram->plan =
        fftw_plan_dft_r2c(form->axes, extents, work.cells, work.modes, FFTW_ESTIMATE);
    if (!periodogram->plan) return FAIL("FFTW cannot transform samples of %zu cells", cells);
    return pool_adopt(pool, periodogram->plan, release_plan);
}

// Where a mode's power goes.
typedef struct {
    int band;   // or NO_BAND
    int copies; // 2 if it stands for its mirror image too
} ModeUse;

static ModeUse find_use(const SampleForm *form, const Bands *bands, size_t mode) {
    const size_t last_extent = form->extent[form->axes - 1];
    const size_t along_last = mode % kept_of_last_axis(form);
    const bool mirrors_itself = along_last == 0 || 2 * along_last == last_extent;
    double square = pow((double)along_last / last_extent, 2);
    mode /= kept_of_last_axis(form);
    for (int axis = form->axes - 2; axis >= 0; axis--) {
        const size_t extent = form->extent[axis], waves = mode % extent;
        square += pow((double)min_size(waves, extent - waves) / extent, 2);
        mode /= extent;
    }
    const double frequency = sqrt(square);
    ModeUse use = {NO_BAND, mirrors_itself ? 1 : 2};
    for (size_t band = 0; band < bands->count; band++)
        if (frequency > bands->edges[band] && frequency <= bands->edges[band + 1])
            use.band = (int)band;
    return use;
}

// The mean goes first, or the taper would spread it over the lowest frequencies. Masked cells
// count as lying at the mean.
static void load_channel(double *cells, const Periodogram *periodogram, const float *sample,
                         size_t channel) {
    const size_t stride = periodogram->form->channels;
    const float *values = sample + channel;
    const bool *masked = periodogram->form->masked ? periodogram->form->masked + channel : NULL;
    const double *taper = periodogram->taper;
    double sum = 0, weight = 0;
    for (size_t cell = 0; cell < periodogram->cells; cell++) {
        if (masked && masked[cell * stride]) continue;
        sum += taper[cell] * values[cell * stride];
        weight += taper[cell];
    }
    for (size_t cell = 0; cell < periodogram->cells; cell++) {
        const bool is_masked = masked && masked[cell * stride];
        cells[cell] = is_masked ? 0 : taper[cell] * (values[cell * stride] - sum / weight);
    }
}

static void sum_bands(double *sums, const Periodogram *periodogram, const ModeUse *uses,
                      const float *sample, Workspace work) {
    for (size_t channel = 0; channel < periodogram->form->channels; channel++) {
        load_channel(work.cells, periodogram, sample, channel);
        fftw_execute_dft_r2c(periodogram->plan, work.cells, work.modes);
        for (size_t mode = 0; mode < periodogram->modes; mode++) {
            const double *z = work.modes[mode];
            if (uses[mode].band != NO_BAND)
                sums[uses[mode].band] += uses[mode].copies * (z[0] * z[0] + z[1] * z[1]);
        }
    }
}

Status periodogram_measure(double *powers, const Periodogram *periodogram, const Bands *bands,
                           Points samples) {
    SCOPED_POOL(pool);
    ModeUse *uses;
    Workspace *work;
    double modes_in[MAX_BANDS] = {0};
    TRY(POOL_ALLOC(&pool, &uses, periodogram->modes));
    TRY(POOL_ALLOC(&pool, &work, omp_get_max_threads()));
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        TRY(workspace_create(&pool, &work[thread], periodogram));
    for (size_t mode = 0; mode < periodogram->modes; mode++) {
        uses[mode] = find_use(periodogram->form, bands, mode);
        if (uses[mode].band != NO_BAND) modes_in[uses[mode].band] += uses[mode].copies;
    }
#pragma omp parallel for
    for (size_t i = 0; i < samples.count; i++) {
        double sums[MAX_BANDS] = {0};
        sum_bands(sums, periodogram, uses, point_at(samples, i), work[omp_get_thread_num()]);
        for (size_t band = 0; band < bands->count; band++)
            powers[i * bands->count + band] =
                modes_in[band] > 0 ? sums[band] / (modes_in[band] * samples.features) : NAN;
    }
    return OK;
}
