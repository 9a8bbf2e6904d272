// The checks that a model can fail. Each fails only for what is both too large to overlook and too
// large for luck.
#pragma once

#include "report/evaluation.h"

// In the order in which they are told.
typedef enum {
    FAULT_COPIES,
    FAULT_COPIES_GROUPS,
    FAULT_COPIES_IDENTIFIERS,
    FAULT_BROKEN_RULE,
    FAULT_IGNORES_CONDITION,
    FAULT_WRONG_RESPONSE,
    FAULT_WRONG_SUMMARY,
    FAULT_DETECTABLE,
    FAULT_LOW_RECALL,
    FAULT_LOW_PRECISION,
    FAULT_FAR,
    FAULT_SPECTRUM,
    FAULT_COLUMNS,
    FAULT_CORRELATIONS,
    FAULT_COUNT,
} Fault;

extern const char *const fault_keys[FAULT_COUNT]; // in JSON

static const double DETECTABLE_AUC = 0.6;

typedef struct {
    const char *texts[FAULT_COUNT]; // a sentence for each fault that was found, and else NULL
} Faults;

Status faults_find(Pool *pool, Faults *faults, const Evaluation *evaluation);

// The first, or NULL.
const char *faults_any(const Faults *faults);

// The least use that the model makes of its condition or of any part of it. NaN if none is known.
double least_condition_use(const Evaluation *evaluation);
