#include "data/encoding/transform.h"

#include "base/numbers.h"
#include "data/values/value_type.h"
#include "kernel/simd.h"

const char *const curve_names[] = {"linear", "log", "asinh", NULL};

static const double common_zero_share = 0.001;
// A generator that has to hit zero needs room for error. One whose values are snapped does not.
static const double gap_in_deviations = 0.5, snapped_gap_in_deviations = 0.07;
static const double sparse_share = 0.02;
static const double tolerable_lopsidedness = 0.5;
static const double lopsidedness_by_chance = 30; // of normal values, times their count
static const double negligible_share = 1e-30;    // of a range; a smaller unit could overflow
enum { FOOT_PARTS = 50 }; // the foot of a distribution is its lowest one of these

enum { LANES = 16 }; // separate running results, so that the loop vectorises

typedef struct {
    double low[LANES], high[LANES], least[LANES];
    double poison[LANES]; // stays 0 while every value is finite
} Lanes;

ALWAYS_INLINE void include_in_lane(Lanes *lanes, size_t lane, double value) {
    const double size = value == 0 ? INFINITY : fabs(value);
    lanes->low[lane] = value < lanes->low[lane] ? value : lanes->low[lane];
    lanes->high[lane] = value > lanes->high[lane] ? value : lanes->high[lane];
    lanes->least[lane] = size < lanes->least[lane] ? size : lanes->least[lane];
    lanes->poison[lane] += value * 0; // NaN for NaN and for infinity
}

// Takes a run of LANES values from every `period`.
VECTORISED static void include_in_lanes(Lanes *restrict lanes, const double *restrict values,
                                        size_t count, size_t period) {
    size_t i = 0;
    for (; i + LANES <= count; i += period)
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            include_in_lane(lanes, lane, values[i + lane]);
    for (size_t lane = 0; i + lane < count; lane++)
        include_in_lane(lanes, lane, values[i + lane]);
}

void extremes_unite(Extremes *extremes, Extremes other) {
    // Adding 0 turns -0 into 0, so that the order of the values does not matter.
    if (other.low < extremes->low) extremes->low = other.low + 0.0;
    if (other.high > extremes->high) extremes->high = other.high + 0.0;
    if (other.least < extremes->least) extremes->least = other.least;
}

bool extremes_include(Extremes *extremes, const double *values, size_t count, size_t channels) {
    const size_t period = LANES * channels; // so that each lane sees one channel
    double poison = 0;
    for (size_t first = 0, channel = 0; first < min_size(period, count); first += LANES) {
        Lanes lanes = {0};
        for (size_t lane = 0; lane < LANES; lane++) {
            lanes.low[lane] = lanes.least[lane] = INFINITY;
            lanes.high[lane] = -INFINITY;
        }
        include_in_lanes(&lanes, values + first, count - first, period);
        for (size_t lane = 0; lane < LANES; lane++) {
            extremes_unite(&extremes[channel],
                           (Extremes){lanes.low[lane], lanes.high[lane], lanes.least[lane]});
            poison += lanes.poison[lane];
            channel = channel + 1 < channels ? channel + 1 : 0;
        }
    }
    return poison == 0;
}

static double bend(const Transform *transform, double value) {
    const double x = (value - transform->origin) / transform->unit;
    if (transform->curve == CURVE_LOG) return log(x > transform->least ? x : transform->least);
    return transform->curve == CURVE_ASINH ? asinh(x) : x;
}

ALWAYS_INLINE double unbend(const Transform *transform, double y) {
    double x = y;
    if (transform->curve == CURVE_LOG) x = exp(y);
    if (transform->curve == CURVE_ASINH) x = sinh(y);
    return x * transform->unit + transform->origin;
}

// Where a value lies before it is centred and scaled. `edge` is where `least` is on the curve.
static double position(const Transform *transform, double value, double edge) {
    if (transform->gap == 0) return bend(transform, value);
    if (value == 0) return 0;
    return copysign(transform->gap + fmax(bend(transform, fabs(value)) - edge, 0), value);
}

ALWAYS_INLINE double value_at(const Transform *transform, double at, double edge) {
    if (transform->gap == 0) return unbend(transform, at);
    if (fabs(at) < transform->gap / 2) return 0;
    return copysign(unbend(transform, fmax(fabs(at) - transform->gap, 0) + edge), at);
}

static double edge_of(const Transform *transform) {
    return transform->gap == 0 ? 0 : bend(transform, transform->least);
}

VECTORISED static void encode_linear(float *restrict out, const double *restrict values,
                                     size_t count, double origin, double slope, double shift) {
    for (size_t i = 0; i < count; i++)
        out[i] = (float)((values[i] - origin) * slope - shift);
}

void transform_encode(float *out, const Transform *transform, const double *values, size_t count,
                      size_t stride) {
    const double slope = transform->gain / transform->unit, edge = edge_of(transform);
    if (transform->curve == CURVE_LINEAR && transform->gap == 0 && stride == 1 && isnormal(slope)) {
        encode_linear(out, values, count, transform->origin, slope,
                      transform->centre * transform->gain);
        return;
    }
    for (size_t i = 0; i < count; i += stride)
        out[i] =
            (float)((position(transform, values[i], edge) - transform->centre) * transform->gain);
}

ALWAYS_INLINE double decode(const Transform *transform, float encoded, double edge) {
    const double value = value_at(transform, encoded / transform->gain + transform->centre, edge);
    const double raised = value > transform->low ? value : transform->low;
    return raised > transform->high ? transform->high : raised;
}

VECTORISED static void decode_linear(double *restrict out, Transform transform,
                                     const float *restrict encoded, size_t count) {
    // These are so already. Saying it lets the compiler drop the branches and vectorise the loop.
    transform.curve = CURVE_LINEAR;
    transform.gap = 0;
    for (size_t i = 0; i < count; i++)
        out[i] = decode(&transform, encoded[i], 0);
}

void transform_decode(double *out, const Transform *transform, const float *encoded, size_t count,
                      size_t stride) {
    const double edge = edge_of(transform);
    if (transform->curve == CURVE_LINEAR && transform->gap == 0 && stride == 1)
        decode_linear(out, *transform, encoded, count);
    else
        for (size_t i = 0; i < count; i += stride)
            out[i] = decode(transform, encoded[i], edge);
}

static float encoded_value(const Transform *transform, double value) {
    float encoded;
    transform_encode(&encoded, transform, &value, 1, 1);
    return encoded;
}

AmountScale transform_amount_scale(const Transform *transform) {
    const bool has_gap = transform->gap > 0;
    const double range = transform->high > transform->low ? transform->high - transform->low : 1;
    double offset = transform->centre - transform->gap + edge_of(transform);
    double size = transform->unit / range;
    if (transform->curve == CURVE_LOG) { // which keeps the exponential within what a float holds
        offset += log(size);
        size = 1;
    }
    return (AmountScale){
        transform->curve,
        .slope = (float)(1 / transform->gain),
        .offset = (float)offset,
        .size = (float)size,
        .base = (float)((transform->low - transform->origin) / range),
        .lowest = encoded_value(transform, has_gap ? transform->least : transform->low),
        .highest = encoded_value(transform, transform->high),
        .least = has_gap ? (float)(transform->least / range) : 0,
        .has_empty_cells = has_gap,
        .empty = encoded_value(transform, transform->low),
    };
}

Transform transform_of_range(double low, double high) {
    const double half = high / 2 - low / 2;
    return (Transform){
        .origin = low + half, .unit = half > 0 ? half : 1, .gain = 1, .low = low, .high = high};
}

typedef struct {
    double mean, deviation;
    double lopsidedness; // from skew and heavy tails; 0 for a normal distribution
} Moments;

static Moments moments_of(const Transform *transform, const double *values, size_t count,
                          bool skips_zeros) {
    const double edge = edge_of(transform), pivot = position(transform, values[count / 2], edge);
    double sums[5] = {0}; // of the powers 0 to 4, about the pivot so that they keep their digits
    for (size_t i = 0; i < count; i++) {
        if (skips_zeros && values[i] == 0) continue;
        const double x = position(transform, values[i], edge) - pivot;
        double term = 1;
        for (int power = 0; power < 5; power++, term *= x)
            sums[power] += term;
    }
    // m1 to m3 are moments about the pivot. The variance, third and fourth are about the mean.
    const double m1 = sums[1] / sums[0], m2 = sums[2] / sums[0], m3 = sums[3] / sums[0];
    const double variance = m2 - m1 * m1;
    if (!(variance > 0)) return (Moments){pivot, 1, 0};
    const double third = m3 - 3 * m1 * m2 + 2 * pow(m1, 3);
    const double fourth = sums[4] / sums[0] - 4 * m1 * m3 + 6 * m1 * m1 * m2 - 3 * pow(m1, 4);
    const double skew = third / variance / sqrt(variance);
    const double tails = fmax(fourth / variance / variance - 3, 0);
    return (Moments){pivot + m1, sqrt(variance), skew * skew + tails * tails / 4};
}

enum { MOST_CANDIDATES = 4 };

// The curves that might suit the sorted values, the plainest first.
static size_t list_candidates(Transform *list, const double *sorted, size_t count,
                              const Extremes *extremes, bool has_gap) {
    const Transform linear = transform_of_range(extremes->low, extremes->high);
    const double median = sorted[count / 2];
    double quartiles = sorted[count * 3 / 4] / 2 - sorted[count / 4] / 2;
    const double negligible = linear.unit * negligible_share;
    if (quartiles <= negligible) quartiles = fmax(extremes->least, negligible);
    const double foot = sorted[count / FOOT_PARTS] - extremes->low;
    size_t listed = 0;
    list[listed++] = (Transform){.origin = has_gap ? 0 : linear.origin, .unit = linear.unit};
    if (extremes->low > 0 || (extremes->low == 0 && has_gap))
        list[listed++] = (Transform){CURVE_LOG, .unit = 1};
    list[listed++] = (Transform){CURVE_ASINH, has_gap ? 0 : median, .unit = quartiles};
    if (!has_gap && foot > negligible) // such as a density contrast, which ends at -1
        list[listed++] = (Transform){CURVE_ASINH, extremes->low, .unit = foot};
    for (size_t i = 0; i < listed; i++) {
        list[i].low = extremes->low;
        list[i].high = extremes->high;
        list[i].least = extremes->least;
    }
    return listed;
}

// Keeps to a plainer curve unless a later one makes the values much more like a bell.
static bool choose_curve(Transform *chosen, const double *sorted, size_t count,
                         const Extremes *extremes, int wanted, bool has_gap) {
    Transform candidates[MOST_CANDIDATES];
    const size_t listed = list_candidates(candidates, sorted, count, extremes, has_gap);
    const double chance = lopsidedness_by_chance / (double)count;
    bool found = false;
    double best = INFINITY;
    for (size_t i = 0; i < listed && best > tolerable_lopsidedness + chance; i++) {
        if (wanted >= 0 && (int)candidates[i].curve != wanted) continue;
        const double score = moments_of(&candidates[i], sorted, count, has_gap).lopsidedness;
        if (found && !(score < best / 2)) continue;
        *chosen = candidates[i];
        best = score;
        found = true;
    }
    return found;
}

// Empty cells are often the tail of the noise in faint ones, which then lie about evenly above the
// threshold. A logarithm would stretch the way down to it, so they get an even scale.
static void even_out_faint_values(Transform *transform, const double *filled, size_t count) {
    const double faint_share = 0.4, widest_ratio = 50; // even values would have a ratio of 20
    const double faint = filled[(size_t)(faint_share * (double)count)];
    if (faint > widest_ratio * filled[count / FOOT_PARTS]) return;
    transform->curve = CURVE_ASINH;
    transform->unit = faint;
}

Status transform_fit(Transform *transform, double *values, size_t count, const Extremes *extremes,
                     TransformGoal goal) {
    *transform = transform_of_range(extremes->low, extremes->high);
    if (extremes->low == extremes->high) return OK;
    values_sort(values, count);
    size_t zeros = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] == 0) zeros++;

    // A few zeros need a gap only under a logarithm.
    const bool zeros_are_common = goal.keeps_zeros && zeros > 1 + common_zero_share * count;
    const bool may_need_gap = extremes->low == 0 && (goal.keeps_zeros || goal.curve == CURVE_LOG);
    bool has_gap = zeros_are_common || may_need_gap;
    if (!choose_curve(transform, values, count, extremes, goal.curve, has_gap))
        return FAIL_USAGE("--transform log cannot take values down to %g; asinh can",
                          extremes->low);
    has_gap = has_gap && (zeros_are_common || transform->curve == CURVE_LOG);
    const bool is_snapped = has_gap && goal.is_snapped && extremes->low == 0;
    if (is_snapped && goal.curve < 0 && transform->curve != CURVE_LINEAR &&
        zeros > sparse_share * count && zeros < count)
        even_out_faint_values(transform, values + zeros, count - zeros);
    if (has_gap)
        transform->gap = (is_snapped ? snapped_gap_in_deviations : gap_in_deviations) *
                         moments_of(transform, values, count, true).deviation;

    const double edge = edge_of(transform);
    const Transform range = transform_of_range(position(transform, extremes->low, edge),
                                               position(transform, extremes->high, edge));
    const Moments moments = moments_of(transform, values, count, false);
    transform->centre = goal.bounded ? range.origin : moments.mean;
    transform->gain = 1 / (goal.bounded ? range.unit : moments.deviation);
    return OK;
}
