// Two variables as a scatter plot. Otherwise the first few in pairs, with histograms between them.
#include "data/encoding/row_plan.h"
#include "kernel/random.h"
#include "plot/picture_kinds.h"

enum { PICTURE_SIDE = 640, MOST_VARIABLES = 5, MARGIN = 4, BINS = 32 };
enum { REAL, GENERATED, SET_COUNT };
enum { POINTS_FOR_EACH_OUTLIER = 500 }; // that may fall outside the frame, at each end

static const double frame_margin = 0.12; // of the range, at each end
static const double jitter_width = 0.7;  // where categories are 1 apart
static const Colour panel_colour = {246, 246, 249};

static Colour colour_of(int set) {
    return set == REAL ? real_colour : generated_colour;
}

typedef struct {
    double *sets[SET_COUNT]; // the real one may be NULL
    double low, high;
} Variable;

typedef struct {
    Raster *raster;
    long left, top, side;
} Panel;

// Numbers are shown in the data's own units. Categories are jittered.
static void fill_values(double *values, const Codec *codec, const Column *column, size_t feature,
                        const float *samples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const float *features = samples + i * codec->form.features + feature;
        float jitter;
        random_uniform(&jitter, (RandomStream){0, RANDOM_ENCODING, feature}, i, 1);
        values[i] = column ? column_decode(column, features) : *features;
        if (column && !column->knot_count)
            values[i] = (double)column_find_level(column, values[i]) + jitter_width * jitter;
    }
}

static Status add_variable(Pool *pool, Variable *variable, const Codec *codec, const Column *column,
                           size_t feature, const float *const sets[SET_COUNT], size_t count) {
    double *sorted;
    size_t present = 0;
    TRY(POOL_ALLOC(pool, &sorted, count + 1));
    for (int set = 0; set < SET_COUNT; set++) {
        if (!sets[set]) continue;
        TRY(POOL_ALLOC(pool, &variable->sets[set], count));
        fill_values(variable->sets[set], codec, column, feature, sets[set], count);
    }
    // Real data holds the frame still from one picture to the next.
    const double *framed = variable->sets[sets[REAL] ? REAL : GENERATED];
    for (size_t i = 0; framed && i < count; i++)
        if (isfinite(framed[i])) sorted[present++] = framed[i];
    values_sort(sorted, present);
    const size_t outliers = present / POINTS_FOR_EACH_OUTLIER;
    const double low = sorted[outliers], high = sorted[max_size(present, 1) - 1 - outliers];
    const double margin = high > low ? frame_margin * (high - low) : 1;
    variable->low = low - margin;
    variable->high = high + margin;
    return OK;
}

// From 0 to `cells`, or -1 outside the frame.
static long cell_of(const Variable *variable, double value, long cells) {
    const double share = (value - variable->low) / (variable->high - variable->low);
    return share >= 0 && share < 1 ? (long)(share * (double)cells) : -1;
}

static void draw_pair(Panel panel, const Variable *x, const Variable *y, size_t count) {
    const bool is_large = panel.side > PICTURE_SIDE / 2;
    const long dot = is_large ? 3 : 2;
    const float opacity = is_large ? 0.5f : 0.25f;
    for (int set = 0; set < SET_COUNT; set++)
        for (size_t i = 0; x->sets[set] && y->sets[set] && i < count; i++) {
            const long across = cell_of(x, x->sets[set][i], panel.side - dot);
            const long up = cell_of(y, y->sets[set][i], panel.side - dot);
            if (across >= 0 && up >= 0)
                raster_paint(panel.raster, panel.left + across, panel.top + panel.side - dot - up,
                             dot, dot, colour_of(set), opacity);
        }
}

static void draw_histogram(Panel panel, const Variable *variable, size_t count) {
    size_t counts[SET_COUNT][BINS] = {{0}}, tallest = 1;
    for (int set = 0; set < SET_COUNT; set++)
        for (size_t i = 0; variable->sets[set] && i < count; i++) {
            const long bin = cell_of(variable, variable->sets[set][i], BINS);
            if (bin >= 0) tallest = max_size(tallest, ++counts[set][bin]);
        }
    for (int set = 0; set < SET_COUNT; set++)
        for (long bin = 0; bin < BINS; bin++) {
            const long height = (long)(counts[set][bin] * panel.side / tallest);
            const long left = bin * panel.side / BINS, right = (bin + 1) * panel.side / BINS;
            raster_paint(panel.raster, panel.left + left, panel.top + panel.side - height,
                         right - left, height, colour_of(set), 0.55f);
        }
}

// A column that is learned as a difference or ratio is shown as that.
static const ColumnPart *main_part(const Derivation *derivation) {
    const bool is_relative =
        derivation->source == FROM_DIFFERENCE || derivation->source == FROM_RATIO;
    return is_relative ? &derivation->remainder : &derivation->own;
}

Status picture_draw_scatter(Pool *pool, Raster *raster, const Codec *codec, const float *samples,
                            const float *real, size_t count) {
    Variable variables[MOST_VARIABLES] = {0};
    size_t shown = 0;
    for (size_t i = 0; i < codec->value_count && shown < MOST_VARIABLES; i++) {
        const ColumnPart *part = codec->columns ? main_part(&codec->plan->derivations[i]) : NULL;
        const Column *column = part ? &part->column : NULL;
        const bool is_masked = !column && codec->form.masked && codec->form.masked[i];
        if (column ? column_features(column) > 0 : !is_masked)
            TRY(add_variable(pool, &variables[shown++], codec, column,
                             part ? part->first_feature : i, (const float *[]){real, samples},
                             count));
    }
    TRY(raster_create(pool, raster, PICTURE_SIDE, PICTURE_SIDE));
    const long panels = shown > 2 ? (long)shown : 1, pitch = PICTURE_SIDE / panels;
    for (long row = 0; row < panels; row++)
        for (long column = 0; column < panels; column++) {
            const Panel panel = {raster, column * pitch + MARGIN, row * pitch + MARGIN,
                                 pitch - 2L * MARGIN};
            raster_paint(raster, panel.left, panel.top, panel.side, panel.side, panel_colour, 1);
            if (shown == 2)
                draw_pair(panel, &variables[0], &variables[1], count);
            else if (row == column)
                draw_histogram(panel, &variables[row], count);
            else
                draw_pair(panel, &variables[column], &variables[row], count);
        }
    return OK;
}
