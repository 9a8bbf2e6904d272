// The pieces of a page that needs no other file and runs no script. Every `text` is escaped.
#pragma once

#include "data/encoding/codec.h"
#include "plot/chart.h"

void html_open(FILE *out, const char *title);
void html_close(FILE *out);

// `tag` may go on with attributes, as in "p class=note".
void html_element(FILE *out, const char *tag, const char *text);

// A table cell, with a dash for NaN.
void html_number_cell(FILE *out, const char *tag, double value);

// A PNG file with its caption, inside the page. One that has vanished is left out.
void html_picture(FILE *out, const char *path, const char *caption);

// The same for a grid of encoded arrays.
Status html_grid(FILE *out, const Codec *codec, const float *samples, size_t count,
                 const char *caption);
