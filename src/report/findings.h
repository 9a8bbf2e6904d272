// What the figures of an evaluation say, in words.
#pragma once

#include "report/evaluation.h"

typedef struct {
    const char *key; // in JSON
    const char *text;
} Finding;

enum { MAX_FINDINGS = 5 };

typedef struct {
    Finding faults[MAX_FINDINGS];
    size_t count;
    const char *basis;        // what was compared with what
    const char *memorisation; // the figures of that check, or why there are none
    const char *conditions;   // NULL for a model that has none
} Findings;

Status findings_draw(Pool *pool, Findings *findings, const Evaluation *evaluation);

// Such as "13 x 13 bins of 0.22 x 0.23".
Status binning_describe(Pool *pool, const char **text, const Binning *binning);
