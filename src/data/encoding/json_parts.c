#include "data/encoding/json_parts.h"

#include <stdlib.h>
#include <string.h>

Status text_from_json(Pool *pool, const char **text, json_t *json) {
    char *printed = json ? json_dumps(json, JSON_COMPACT) : NULL;
    json_decref(json);
    if (!printed) return FAIL("cannot describe the data as JSON");
    *text = printed;
    return pool_adopt(pool, printed, free);
}

static void release_json(void *json) {
    json_decref(json);
}

Status json_from_text(Pool *pool, json_t **json, const char *text) {
    json_error_t failure;
    *json = json_loads(text, 0, &failure);
    if (!*json) return FAIL("%s", failure.text);
    return pool_adopt(pool, *json, release_json);
}

json_t *list_append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0) return list;
    json_decref(list);
    return NULL;
}

json_t *number_to_json(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *numbers_to_json(const double *numbers, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = list_append(list, number_to_json(numbers[i]));
    return list;
}

json_t *texts_to_json(const char *const *texts, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = list_append(list, json_string(texts[i]));
    return list;
}

json_t *ranges_to_json(const Range *ranges, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = list_append(
            list, json_pack("[II]", (json_int_t)ranges[i].first, (json_int_t)ranges[i].count));
    return list;
}

json_t *transforms_to_json(const Transform *transforms, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const Transform *t = &transforms[i];
        json_t *item =
            json_pack("{ss sf sf sf sf sf sf sf sf}", "curve", curve_names[t->curve], "origin",
                      t->origin, "unit", t->unit, "centre", t->centre, "gain", t->gain, "low",
                      t->low, "high", t->high, "gap", t->gap, "least", t->least);
        list = list_append(list, item);
    }
    return list;
}

Status index_from_name(int *index, const char *name, const char *const *names) {
    for (*index = 0; names[*index]; ++*index)
        if (strcmp(names[*index], name) == 0) return OK;
    return FAIL("this version does not know '%s'", name);
}

double number_from_json(const json_t *number) {
    return json_is_number(number) ? json_number_value(number) : NAN;
}

Status numbers_from_json(Pool *pool, double **numbers, size_t *count, const json_t *list) {
    *count = json_array_size(list);
    TRY(POOL_ALLOC(pool, numbers, *count));
    for (size_t i = 0; i < *count; i++)
        (*numbers)[i] = number_from_json(json_array_get(list, i));
    return OK;
}

Status texts_from_json(Pool *pool, const char ***texts, size_t *count, const json_t *list) {
    *count = json_array_size(list);
    TRY(POOL_ALLOC(pool, texts, *count));
    for (size_t i = 0; i < *count; i++)
        UNPACK(json_array_get(list, i), "s", &(*texts)[i]);
    return OK;
}

Status ranges_from_json(Pool *pool, Range **ranges, size_t *count, const json_t *list) {
    *count = json_array_size(list);
    TRY(POOL_ALLOC(pool, ranges, *count));
    for (size_t i = 0; i < *count; i++) {
        json_int_t first, length;
        UNPACK(json_array_get(list, i), "[II]", &first, &length);
        (*ranges)[i] = (Range){first, length};
    }
    return OK;
}

Status transforms_from_json(Pool *pool, Transform **transforms, size_t *count, const json_t *list) {
    *count = json_array_size(list);
    TRY(POOL_ALLOC(pool, transforms, *count));
    for (size_t i = 0; i < *count; i++) {
        Transform *t = &(*transforms)[i];
        const char *curve_name;
        int curve;
        UNPACK(json_array_get(list, i), "{ss sF sF sF sF sF sF sF sF}", "curve", &curve_name,
               "origin", &t->origin, "unit", &t->unit, "centre", &t->centre, "gain", &t->gain,
               "low", &t->low, "high", &t->high, "gap", &t->gap, "least", &t->least);
        TRY(index_from_name(&curve, curve_name, curve_names));
        t->curve = curve;
    }
    return OK;
}
