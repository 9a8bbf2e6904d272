// One grade for a model, from all its checks.
#pragma once

#include "report/faults.h"

typedef enum {
    GRADE_INDISTINGUISHABLE, // it passed checks that had the power to fail it
    GRADE_CLOSE,
    GRADE_CLEARLY_DIFFERENT,
    GRADE_COPIES,
    GRADE_TOO_LITTLE_DATA,
    GRADE_COUNT,
} Grade;

// With fewer real samples the detector would miss a fault of the size that it is meant to find.
enum { ENOUGH_EVIDENCE = 500 };

extern const char *const grade_keys[GRADE_COUNT];  // in JSON
extern const char *const grade_names[GRADE_COUNT]; // in a sentence

typedef struct {
    Grade grade;
    const char *reason; // the detector's figure, or why there is no grade
    const char *advice; // what to try, or NULL
} Verdict;

Status verdict_reach(Pool *pool, Verdict *verdict, const Evaluation *evaluation,
                     const Faults *faults);
