// A codec as JSON, which is how checkpoints hold it and how `info --json` shows it.
#pragma once

#include <jansson.h>

#include "data/encoding/codec.h"

// NULL if memory runs out. Unless `whole`, it lacks the long lists that only a program needs.
json_t *codec_to_json(const Codec *codec, bool whole);
