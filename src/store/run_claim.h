// Keeps two jobs from training into one folder.
#pragma once

#include "base/pool.h"

typedef struct Claim Claim;

// Creates the folder and holds it until the pool is released or the process dies. For one rank.
Status run_claim(Pool *pool, Claim **claim, const char *folder);

// Call it before writing in the folder. It fails if another job has taken this one for dead, as it
// may while this one is suspended.
Status run_claim_confirm(Claim *claim);
