// Numbers that sum up one sample, each with a name that a user understands: a column, a difference
// of two, a total, the power in a band. Samples are told from real data by these.
#pragma once

#include "data/encoding/rule_search.h"
#include "metric/sample_set.h"

// Summaries of one family tend to give away the same fault.
typedef enum {
    FAMILY_TOTAL,
    FAMILY_COLUMN,
    FAMILY_POWER,
    FAMILY_EDGE,
    FAMILY_RELATION, // between columns
    FAMILY_OCCUPANCY,
    FAMILY_FINE, // round numbers, hours and weekdays
    FAMILY_VALUES,
    FAMILY_PROFILE,
    FAMILY_TEXTURE,
    FAMILY_CELL,
    FAMILY_RULES, // which are judged by themselves
    FAMILY_COUNT,
} Family;

typedef enum {
    AS_NUMBER,
    AS_SHARE,
    AS_DURATION,
    AS_DATE,
    AS_CATEGORY,
    AS_FLAG, // 1 or 0, and the name is a statement
} Notation;

// One sample, and what has been worked out of it.
typedef struct {
    const double *values;  // in the data's units
    const double *figures; // of an array
} SampleFacts;

typedef struct Summary Summary;
typedef struct Summaries Summaries;
typedef double SummaryReader(const Summary *summary, const Summaries *summaries, SampleFacts facts);

struct Summary {
    const char *name;
    Family family;
    Notation notation;
    const Column *column; // that spells its values, or NULL

    SummaryReader *read;
    size_t first, second; // which values or figures it reads
    double grain;         // for rounding
};

typedef struct ArrayPlan ArrayPlan;

struct Summaries {
    const Codec *codec;
    Summary *all;
    size_t count, capacity;
    Rules rules;       // of a table
    ArrayPlan *arrays; // NULL for a table
};

// Chooses the summaries that suit the real data.
Status summaries_choose(Pool *pool, Summaries *summaries, const SampleSet *real);

// values [samples x summaries], with NaN for one that a sample lacks. Not collective.
Status summaries_measure(double *values, const Summaries *summaries, const SampleSet *set);

// How many rows of a table break the rule.
size_t rule_breaks(const Rule *rule, const SampleSet *set);

static inline bool summary_is_discrete(const Summary *summary) {
    return summary->notation == AS_CATEGORY || summary->notation == AS_FLAG;
}

// For the files that choose them.
Status summaries_add(Pool *pool, Summaries *summaries, Summary summary, const char *name_format,
                     ...) PRINTF_LIKE(4);
Status choose_table_summaries(Pool *pool, Summaries *summaries, const SampleSet *real);
Status choose_array_summaries(Pool *pool, Summaries *summaries, const SampleSet *real);
Status measure_array_summaries(double *values, const Summaries *summaries, const SampleSet *set);
void summaries_read(double *values, const Summaries *summaries, SampleFacts facts);
SummaryReader read_one_value;
