// What a command's output may replace.
#pragma once

#include "config/settings.h"

// Collective. Refuses an output that would replace a file that `command_options` or the run's
// `settings` name as an input, a file of any run, a read-only one, or HDF5 that is not our output.
Status refuse_to_overwrite(const char *output, const OptionSet *command_options,
                           Settings *settings);
