// The figures that say how near one set of samples is to another. Text, JSON and the report all
// go through the one table of them.
#pragma once

typedef enum {
    MEASURE_W1,
    MEASURE_SLICED_W1,
    MEASURE_TV,
    MEASURE_KL,
    MEASURE_JS,
    MEASURE_PRECISION,
    MEASURE_RECALL,
    MEASURE_FRECHET,
    MEASURE_SPECTRUM_ERROR,
    MEASURE_COLUMN_ERROR,
    MEASURE_CORRELATION_ERROR,
    MEASURE_DETECTOR_AUC,
    MEASURE_COUNT,
    DISTANCE_MEASURE_COUNT = MEASURE_PRECISION, // those that `distance` gives
} Measure;

typedef struct {
    const char *key, *name, *meaning;
} MeasureInfo;

extern const MeasureInfo measures[MEASURE_COUNT];

typedef struct {
    double of[MEASURE_COUNT]; // NaN where a measure does not apply
} Scores;

Scores scores_none(void);
