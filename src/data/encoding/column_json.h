// The columns and the condition of a codec as JSON. Private to this folder.
#pragma once

#include <jansson.h>

#include "data/encoding/column.h"
#include "data/encoding/condition.h"

json_t *column_to_json(const Column *columns, size_t index, bool whole);
json_t *condition_to_json(const Condition *condition, bool whole);
Status condition_from_json(Pool *pool, Condition *condition, const json_t *json);
Status column_from_json(Pool *pool, Column *column, json_t *json, const Condition *condition);
Status columns_from_json(Pool *pool, Column **columns, json_t *list, const Condition *condition);
