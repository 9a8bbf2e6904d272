// Layers as lines of text. docs/networks.md describes them.
#pragma once

#include "nn/network.h"

// Adds the layer of one line, which has no comment.
Status notation_add_line(Pool *pool, Network *network, const char *line);

// The lines of all the layers, each with its shape as a comment.
Status notation_print(Pool *pool, const char **text, const Network *network);
