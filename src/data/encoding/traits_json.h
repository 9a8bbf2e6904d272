// What config/field_traits.h describes, as JSON.
#pragma once

#include "data/encoding/codec.h"
#include "data/encoding/json_parts.h"

// Unless `whole`, it leaves out the trends and filters. NULL if memory runs out.
json_t *traits_to_json(const SampleForm *form, bool whole);

// For a codec that is otherwise complete.
Status traits_from_json(Pool *pool, Codec *codec, json_t *json);
