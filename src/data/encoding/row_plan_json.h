// A table's plan as JSON. Private to this folder.
#pragma once

#include <jansson.h>

#include "data/encoding/condition.h"
#include "data/encoding/row_plan.h"

// Unless `whole`, it is the rules in words. NULL if memory runs out.
json_t *row_plan_to_json(const RowPlan *plan, bool whole);

// Fills in a plan that has been started. Checkpoints of format 1 have no JSON for it.
Status row_plan_from_json(Pool *pool, RowPlan *plan, json_t *json, const Condition *condition);
