#include "data/encoding/traits_json.h"

#include "data/encoding/codec_totals.h"

static const char *const total_names[] = {"free", "drawn", "constant", "given", NULL};

static json_t *trends_to_json(const FieldTraits *traits) {
    const TrendBasis *basis = &traits->basis;
    json_t *list = json_array();
    for (const FittedTrend *trend = traits->trends; trend < traits->trends + TREND_KINDS; trend++) {
        const size_t factors = trend_term_count(basis) * trend->count;
        list = list_append(list,
                           json_pack("{so so}", "means", numbers_to_json(trend->means, factors),
                                     "log_spreads", numbers_to_json(trend->log_spreads, factors)));
    }
    return json_pack("{sI sI sI sb so}", "classes", (json_int_t)basis->classes, "numbers",
                     (json_int_t)basis->numbers, "powers", (json_int_t)basis->powers, "has_pairs",
                     basis->has_pairs, "factors", list);
}

static json_t *filter_to_json(const Filter *filter, size_t channels) {
    const size_t count = filter->taps ? channels * filter_points(filter) : 0;
    return json_pack("{s[III] so}", "radius", (json_int_t)filter->radius[0],
                     (json_int_t)filter->radius[1], (json_int_t)filter->radius[2], "taps",
                     numbers_to_json(filter->taps, count));
}

json_t *traits_to_json(const SampleForm *form, bool whole) {
    const FieldTraits *traits = form->traits;
    if (!traits) return json_null();
    json_t *totals = json_array();
    for (size_t channel = 0; traits->totals && channel < amount_channels(form); channel++) {
        const Total *total = &traits->totals[channel];
        totals = list_append(totals, json_pack("{ss sf sf}", "kind", total_names[total->kind],
                                               "slope", total->slope, "offset", total->offset));
    }
    return json_pack(
        "{sb sb so so so so so}", "stationary", traits->is_stationary, "open_ends",
        traits->has_open_ends, "totals", totals, "trends",
        whole ? trends_to_json(traits) : json_null(), "colouring",
        whole ? filter_to_json(&traits->colouring, form->channels) : json_null(), "whitening",
        whole ? filter_to_json(&traits->whitening, form->channels) : json_null(), "retouching",
        whole ? filter_to_json(&traits->retouching, form->channels) : json_null());
}

static Status totals_from_json(FieldTraits *traits, const SampleForm *form, const json_t *list) {
    if (json_array_size(list) != (traits->totals ? amount_channels(form) : 0))
        return FAIL("the totals do not fit the shape");
    for (size_t channel = 0; traits->totals && channel < amount_channels(form); channel++) {
        Total *total = &traits->totals[channel];
        const char *name;
        int kind;
        UNPACK(json_array_get(list, channel), "{ss sF sF}", "kind", &name, "slope", &total->slope,
               "offset", &total->offset);
        TRY(index_from_name(&kind, name, total_names));
        total->kind = kind;
    }
    return OK;
}

static Status trends_from_json(Pool *pool, FieldTraits *traits, const SampleForm *form,
                               json_t *json) {
    json_int_t classes, numbers, powers;
    int has_pairs;
    json_t *list;
    UNPACK(json, "{sI sI sI sb so}", "classes", &classes, "numbers", &numbers, "powers", &powers,
           "has_pairs", &has_pairs, "factors", &list);
    traits->basis = (TrendBasis){classes, numbers, powers, has_pairs};
    const size_t terms = trend_term_count(&traits->basis);
    bool fits = traits->basis.classes <= form->classes && traits->basis.numbers <= form->numbers &&
                terms <= MOST_TREND_TERMS;
    for (TrendKind kind = 0; kind < TREND_KINDS; kind++) {
        const json_t *factors = json_array_get(list, kind);
        FittedTrend *trend = &traits->trends[kind];
        size_t means, spreads;
        TRY(numbers_from_json(pool, &trend->means, &means, json_object_get(factors, "means")));
        TRY(numbers_from_json(pool, &trend->log_spreads, &spreads,
                              json_object_get(factors, "log_spreads")));
        trend->count = means / terms;
        fits &= means == spreads;
    }
    return fits ? OK : FAIL("the parts of the trends do not fit together");
}

static Status filter_from_json(Pool *pool, Filter *filter, size_t channels, json_t *json) {
    json_int_t z, y, x;
    json_t *taps;
    size_t count;
    UNPACK(json, "{s[III] so}", "radius", &z, &y, &x, "taps", &taps);
    *filter = (Filter){.radius = {z, y, x}};
    if (json_array_size(taps) == 0) return OK;
    TRY(numbers_from_json(pool, &filter->taps, &count, taps));
    return count == channels * filter_points(filter) ? OK : FAIL("a filter does not fit the shape");
}

Status traits_from_json(Pool *pool, Codec *codec, json_t *json) {
    const SampleForm *form = &codec->form;
    FieldTraits *traits;
    json_t *totals, *trends, *colouring, *whitening;
    int is_stationary, has_open_ends;
    if (!json_is_object(json)) return OK;
    UNPACK(json, "{sb sb so so so so}", "stationary", &is_stationary, "open_ends", &has_open_ends,
           "totals", &totals, "trends", &trends, "colouring", &colouring, "whitening", &whitening);
    TRY(POOL_ALLOC(pool, &traits, 1));
    traits->is_stationary = is_stationary;
    traits->has_open_ends = has_open_ends;
    codec->form.traits = traits;
    TRY(codec_find_amounts(pool, traits, codec));
    TRY(totals_from_json(traits, form, totals));
    TRY(trends_from_json(pool, traits, form, trends));
    TRY(filter_from_json(pool, &traits->colouring, form->channels, colouring));
    TRY(filter_from_json(pool, &traits->retouching, form->channels,
                         json_object_get(json, "retouching")));
    return filter_from_json(pool, &traits->whitening, form->channels, whitening);
}
