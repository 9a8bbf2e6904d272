// What the figures of an evaluation say, in words.
#pragma once

#include "report/verdict.h"

typedef struct {
    Verdict verdict;
    Faults faults;
    const char *tells[MOST_TELLS]; // a sentence for each of the evaluation's
    const char **rules;            // the same for the rules of a table
    const char **groups;           // a heading for each group of the conditions
    const char *basis;             // what was compared with what
    const char *memorisation;      // the figures of that check, or why there are none
    const char *conditions;        // NULL for a model that has none
} Findings;

Status findings_draw(Pool *pool, Findings *findings, const Evaluation *evaluation);

// Such as "13 x 13 bins of 0.22 x 0.23".
Status binning_describe(Pool *pool, const char **text, const Binning *binning);
