// The tables and plots of scaling studies. Predictions never share a file with measurements.
#pragma once

#include "scaling/curve.h"

// measured.csv and predicted.csv, and for each study <name>-measured.svg and <name>-predicted.svg.
Status scaling_write_files(const char *folder, const Scaling *scalings, size_t count);
