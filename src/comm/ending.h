// How a job ends when it has not finished its work.
#pragma once

#include "base/status.h"

// For comm_start().
Status ending_prepare(void);

// Call it last before exiting with STOPPED_EARLY. It is safe in a signal handler.
void comm_report_early_stop(void);

// Ends the job after a failure on this rank, whatever the others are doing. Exactly one of the
// ranks that failed calls `report` first.
_Noreturn void comm_exit_failed(Status status, void (*report)(void));
