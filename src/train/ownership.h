// A run replaces and removes only the files that it made. Everything here is for rank 0.
#pragma once

#include "train/session.h"

// Opens the session's record, and refuses a folder in which someone else's file has a name that the
// run needs. It writes nothing, and comes before the data is read.
Status ownership_survey(Pool *pool, Session *session);

// Before the first file is written. Removes half-written checkpoints and the pictures of steps that
// will be made again, and renames later checkpoints, which are damaged, out of the way.
Status ownership_take(Session *session);

// A file can turn up while the run goes on, which is no reason to end it. The first function warns
// and gives false then. The second, for a file that the run must write, renames the other one.
bool ownership_allows(const Session *session, const char *path);
Status ownership_make_way(const Session *session, const char *path);

// Removes all but the newest --keep of the run's checkpoints.
Status ownership_prune(const Session *session);
