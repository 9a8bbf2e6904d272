// The sections of the report that show real beside generated samples.
#pragma once

#include <stdio.h>

#include "report/findings.h"

// What gives the samples away, in words and as histograms.
Status write_tells(FILE *out, const Evaluation *evaluation, const Findings *findings);

// A summary and its spread along each part of the condition.
Status write_trends(FILE *out, const Evaluation *evaluation);

// For tables and points.
Status write_plane(FILE *out, const Evaluation *evaluation); // if they have two values
Status write_columns(FILE *out, const Evaluation *evaluation);

// For images and fields: their values, their spectrum, and real ones beside the nearest samples.
Status write_arrays(FILE *out, const Evaluation *evaluation);
