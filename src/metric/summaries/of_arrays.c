// The summaries of arrays, images and points: names for their figures.
#include <math.h>
#include <omp.h>
#include <stddef.h>

#include "metric/summaries/array_plan.h"

enum { MOST_NAMED_CELLS = 1024, FEWEST_VALUES_TO_SUM = 3 };

static double read_figure(const Summary *summary, const Summaries *all, SampleFacts facts) {
    (void)all;
    return facts.figures[summary->first];
}

#define FIGURE(member, its_family, its_notation)                                                   \
    ((Summary){.family = (its_family),                                                             \
               .notation = (its_notation),                                                         \
               .read = read_figure,                                                                \
               .first = offsetof(ArrayFigures, member) / sizeof(double)})

static Status add_channel(Pool *pool, Summaries *all, size_t c) {
    const ArrayPlan *plan = all->arrays;
    const char *of = "";
    if (plan->channels > 1) TRY(pool_format(pool, &of, " of channel %zu", c + 1));
    if (plan->form->kind == DATA_IMAGES || !plan->is_amount)
        TRY(summaries_add(pool, all, FIGURE(channels[c].mean, FAMILY_TOTAL, AS_NUMBER),
                          "the mean%s", of));
    else
        TRY(summaries_add(pool, all, FIGURE(channels[c].total, FAMILY_TOTAL, AS_NUMBER),
                          "the total%s", of));
    TRY(summaries_add(pool, all, FIGURE(channels[c].spread, FAMILY_VALUES, AS_NUMBER),
                      "the standard deviation%s within a sample", of));
    TRY(summaries_add(pool, all, FIGURE(channels[c].least, FAMILY_VALUES, AS_NUMBER),
                      "the least value%s", of));
    TRY(summaries_add(pool, all, FIGURE(channels[c].greatest, FAMILY_VALUES, AS_NUMBER),
                      "the greatest value%s", of));
    TRY(summaries_add(pool, all, FIGURE(channels[c].occupancy, FAMILY_OCCUPANCY, AS_SHARE),
                      "the occupancy%s (values that are not 0)", of));
    if (c + 1 == plan->channels) return OK;
    return summaries_add(pool, all, FIGURE(channels[c].contrast, FAMILY_VALUES, AS_NUMBER),
                         "the contrast between channels %zu and %zu (on the learned scale)", c + 1,
                         c + 2);
}

// What lies side by side along an axis.
static const char *parts_along(const SampleForm *form, size_t axis) {
    static const char *const of_volumes[] = {"planes", "rows", "columns"};
    if (form->axes == 0) return axis == 0 ? "stretches" : "interleaved series";
    return form->axes == 1 ? "steps" : of_volumes[MAX_AXES - form->axes + axis];
}

static Status name_slab(Pool *pool, const char **name, const ArrayPlan *plan, size_t axis,
                        size_t slab) {
    const Slicing slicing = plan->slicings[axis];
    const Range cells = slab_cells(slicing, slab);
    const size_t first = cells.first + 1, last = range_end(cells);
    if (plan->form->axes && first == last)
        return pool_format(pool, name, "number %zu of the %s", first,
                           parts_along(plan->form, axis));
    if (plan->form->axes)
        return pool_format(pool, name, "%s %zu to %zu", parts_along(plan->form, axis), first, last);
    if (axis == 0)
        return pool_format(pool, name, "values %zu to %zu", cells.first * slicing.stride + 1,
                           last * slicing.stride);
    return pool_format(pool, name, "values %zu, %zu, %zu and so on", first, first + slicing.extent,
                       first + 2 * slicing.extent);
}

static Status add_profile(Pool *pool, Summaries *all, size_t axis) {
    const ArrayPlan *plan = all->arrays;
    const Slicing slicing = plan->slicings[axis];
    if (slicing.extent < 2) return OK;
    for (size_t slab = 0; slab < slicing.slabs; slab++) {
        const Notation notation = plan->is_amount ? AS_SHARE : AS_NUMBER;
        const char *where;
        TRY(name_slab(pool, &where, plan, axis, slab));
        TRY(summaries_add(pool, all, FIGURE(profiles[axis].slabs[slab], FAMILY_PROFILE, notation),
                          "%s %s", plan->is_amount ? "the total's share in" : "the sum of", where));
    }
    if (!plan->is_amount) return OK;
    const char *parts = parts_along(plan->form, axis);
    TRY(summaries_add(pool, all, FIGURE(profiles[axis].centre, FAMILY_PROFILE, AS_NUMBER),
                      "the centre of mass among the %zu %s", slicing.extent, parts));
    return summaries_add(pool, all, FIGURE(profiles[axis].width, FAMILY_PROFILE, AS_NUMBER),
                         "the width among the %zu %s", slicing.extent, parts);
}

static Status add_texture(Pool *pool, Summaries *all, size_t axis) {
    const ArrayPlan *plan = all->arrays;
    const char *parts = parts_along(plan->form, axis);
    if (plan->slicings[axis].extent < 3) return OK;
    TRY(summaries_add(pool, all, FIGURE(textures[axis].step, FAMILY_TEXTURE, AS_NUMBER),
                      "the difference between neighbouring %s (on the learned scale)", parts));
    TRY(summaries_add(pool, all, FIGURE(textures[axis].evenness, FAMILY_TEXTURE, AS_NUMBER),
                      "the evenness of the differences between neighbouring %s", parts));
    TRY(summaries_add(pool, all, FIGURE(textures[axis].lean, FAMILY_TEXTURE, AS_NUMBER),
                      "the skewness of the differences between neighbouring %s", parts));
    TRY(summaries_add(pool, all, FIGURE(textures[axis].checkering, FAMILY_TEXTURE, AS_NUMBER),
                      "the checkering (odd against even gaps between %s)", parts));
    if (!plan->periodogram.is_periodic[axis]) return OK;
    return summaries_add(pool, all, FIGURE(textures[axis].edge, FAMILY_EDGE, AS_NUMBER),
                         "the seam (the jump from the last to the first of the %s)", parts);
}

static Status add_powers(Pool *pool, Summaries *all) {
    const Bands *bands = &all->arrays->bands;
    const char *scale = codec_power_unit(all->codec) > 0 ? "" : " (on the learned scale)";
    for (size_t band = 0; band < bands->count; band++)
        TRY(summaries_add(pool, all, FIGURE(powers[band], FAMILY_POWER, AS_NUMBER),
                          "the power%s at %.2g to %.2g %s", scale, bands->edges[band],
                          bands->edges[band + 1], frequency_unit(all->arrays->form)));
    return OK;
}

static Status add_cells(Pool *pool, Summaries *all) {
    const SampleForm *form = all->arrays->form;
    const Family family = form->kind == DATA_POINTS ? FAMILY_COLUMN : FAMILY_CELL;
    for (size_t i = 0; i < form->features; i += divide_up(form->features, MOST_NAMED_CELLS))
        if (!form->masked || !form->masked[i])
            TRY(summaries_add(pool, all, (Summary){.family = family, .read = read_one_value, i},
                              "value %zu", i + 1));
    return OK;
}

static Status add_shape_of_values(Pool *pool, Summaries *all) {
    if (all->arrays->is_amount && all->arrays->channels == 1)
        TRY(summaries_add(pool, all, FIGURE(peak_share, FAMILY_VALUES, AS_SHARE),
                          "the greatest value's share of the total"));
    if (!codec_is_linear(all->codec))
        TRY(summaries_add(pool, all, FIGURE(spread, FAMILY_VALUES, AS_NUMBER),
                          "the standard deviation within a sample (on the learned scale)"));
    TRY(summaries_add(pool, all, FIGURE(skewness, FAMILY_VALUES, AS_NUMBER),
                      "the skewness of a sample's values"));
    return summaries_add(pool, all, FIGURE(kurtosis, FAMILY_VALUES, AS_NUMBER),
                         "the kurtosis of a sample's values");
}

Status choose_array_summaries(Pool *pool, Summaries *all, const SampleSet *real) {
    const SampleForm *form = &all->codec->form;
    TRY(POOL_ALLOC(pool, &all->arrays, 1));
    TRY(array_plan_create(pool, all->arrays, real));
    if (!form->axes) TRY(add_cells(pool, all));
    if (form->features < FEWEST_VALUES_TO_SUM && !form->axes) return OK;
    for (size_t channel = 0; channel < all->arrays->channels; channel++)
        TRY(add_channel(pool, all, channel));
    if (form->kind == DATA_POINTS) return OK;
    TRY(add_shape_of_values(pool, all));
    for (size_t axis = 0; axis < all->arrays->slicing_count; axis++)
        TRY(add_profile(pool, all, axis));
    if (!form->axes) return OK;
    for (int axis = 0; axis < form->axes; axis++)
        TRY(add_texture(pool, all, axis));
    TRY(summaries_add(pool, all, FIGURE(peaks, FAMILY_TEXTURE, AS_SHARE),
                      "the share of cells that are peaks"));
    TRY(summaries_add(pool, all, FIGURE(high_peaks, FAMILY_TEXTURE, AS_SHARE),
                      "the share of cells that are high peaks"));
    return add_powers(pool, all);
}

Status measure_array_summaries(double *values, const Summaries *all, const SampleSet *set) {
    SCOPED_POOL(scratch);
    const ArrayPlan *plan = all->arrays;
    const size_t length = plan->form->features, bands = plan->bands.count;
    const double power_unit = codec_power_unit(all->codec) > 0 ? codec_power_unit(all->codec) : 1;
    double *rooms, *powers;
    TRY(POOL_ALLOC(&scratch, &rooms, omp_get_max_threads() * length));
    TRY(POOL_ALLOC(&scratch, &powers, set->count * bands));
    if (bands)
        TRY(periodogram_measure(powers, &plan->periodogram, &plan->bands, sample_set_points(set)));
#pragma omp parallel for
    for (size_t i = 0; i < set->count; i++) {
        const double *sample = array_values(rooms + omp_get_thread_num() * length, set, i);
        union {
            ArrayFigures by_name;
            double by_place[sizeof(ArrayFigures) / sizeof(double)];
        } figures;
        measure_channel_figures(&figures.by_name, plan, sample);
        if (plan->form->kind != DATA_POINTS)
            measure_shape_figures(&figures.by_name, plan, sample,
                                  point_at(sample_set_points(set), i));
        for (size_t band = 0; band < bands; band++)
            figures.by_name.powers[band] = power_unit * powers[i * bands + band];
        summaries_read(values + i * all->count, all, (SampleFacts){sample, figures.by_place});
    }
    return OK;
}
