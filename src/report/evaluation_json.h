// Distances and evaluations as JSON. A figure that does not apply is null, and an infinite one is
// the string "Infinity", since JSON has no number for it. Each gives NULL on failure.
#pragma once

#include <jansson.h>

#include "report/findings.h"

// An object with the first `count` measures.
json_t *scores_json(const Scores *scores, size_t count);

json_t *binning_json(const Binning *binning);

json_t *evaluation_json(const Evaluation *evaluation, const Findings *findings);

// The members of both, which it takes over.
json_t *json_joined(json_t *first, json_t *second);
