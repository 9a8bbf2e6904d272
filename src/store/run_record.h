// The list of the files that a run has made in its folder. A name alone does not tell, since users
// keep files of their own there. For one rank.
#pragma once

#include <stdbool.h>

#include "base/pool.h"

typedef struct RunRecord RunRecord;

// A folder without the list gives an empty one.
Status run_record_read(Pool *pool, RunRecord **record, const char *folder);

// Whether the run has made a file of this name, whatever it holds now.
bool run_record_lists(const RunRecord *record, const char *path);

// Whether the file is still the one that the run made.
bool run_record_vouches_for(const RunRecord *record, const char *path);

bool run_record_has_checkpoint(const RunRecord *record);

// These two change the list in memory only.
void run_record_clear(RunRecord *record);
Status run_record_adopt(RunRecord *record, const char *path);

// Writes the list, without the files that are gone, and opens it for the two functions below.
Status run_record_start(RunRecord *record);

// Call one before writing a file and the other after. In between, the list vouches for any content,
// so a job that is killed there still knows the file as its own.
Status run_record_announce(RunRecord *record, const char *path);
Status run_record_confirm(RunRecord *record, const char *path);
