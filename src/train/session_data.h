// The data and settings that a session trains with.
#pragma once

#include "train/checkpoint.h"
#include "train/session.h"

// Collective. `checkpoint` is the one to continue, the one that --init-from names, or NULL.
Status session_open_data(Pool *pool, Session *session, const Checkpoint *checkpoint);

// Chooses the open settings to suit the data.
Status session_resolve_settings(Pool *pool, Settings *settings, const Dataset *dataset);
