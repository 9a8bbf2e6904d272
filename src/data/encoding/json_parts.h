// Lists, numbers and transforms as JSON.
#pragma once

#include <jansson.h>

#include "base/numbers.h"
#include "data/encoding/transform.h"

#define UNPACK(json, ...)                                                                          \
    do {                                                                                           \
        json_error_t error;                                                                        \
        if (json_unpack_ex(json, &error, 0, __VA_ARGS__) != 0) return FAIL("%s", error.text);      \
    } while (0)

// The first frees `json`, which may be NULL if memory ran out. The pool owns both results.
Status text_from_json(Pool *pool, const char **text, json_t *json);
Status json_from_text(Pool *pool, json_t **json, const char *text);

// These give NULL if memory runs out. The first then frees both of its arguments.
json_t *list_append(json_t *list, json_t *item);
json_t *number_to_json(double number);
json_t *numbers_to_json(const double *numbers, size_t count);
json_t *texts_to_json(const char *const *texts, size_t count);
json_t *ranges_to_json(const Range *ranges, size_t count);
json_t *transforms_to_json(const Transform *transforms, size_t count);

// Texts point into the JSON.
Status index_from_name(int *index, const char *name, const char *const *names);
double number_from_json(const json_t *number);
Status numbers_from_json(Pool *pool, double **numbers, size_t *count, const json_t *list);
Status texts_from_json(Pool *pool, const char ***texts, size_t *count, const json_t *list);
Status ranges_from_json(Pool *pool, Range **ranges, size_t *count, const json_t *list);
Status transforms_from_json(Pool *pool, Transform **transforms, size_t *count, const json_t *list);
