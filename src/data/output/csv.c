// A table has the header that it came with. An array has none, and a line for each sample.
#include <float.h>
#include <string.h>

#include "base/files.h"
#include "data/output/sink.h"
#include "data/values/cell.h"

static char delimiter_of(const Part *part) {
    return path_has_extension(part->path, ".tsv") ? '\t' : ',';
}

static void print_text(FILE *out, const char *text, bool is_alone) {
    const bool is_formula = cell_is_formula(text);
    if (!is_formula && !strpbrk(text, ",;|\t\"\r\n") && (*text || !is_alone)) {
        fputs_unlocked(text, out);
        return;
    }
    fputs_unlocked(is_formula ? "\"'" : "\"", out);
    for (; *text; text++) {
        if (*text == '"') fputc_unlocked('"', out);
        fputc_unlocked(*text, out);
    }
    fputc_unlocked('"', out);
}

static void print_header(FILE *out, const Part *part, size_t count) {
    (void)count;
    const Codec *codec = part->codec;
    for (size_t i = 0; codec->columns && codec->has_header && i < codec->value_count; i++) {
        print_text(out, codec->columns[i].name, codec->value_count == 1);
        fputc(i + 1 < codec->value_count ? delimiter_of(part) : '\n', out);
    }
}

static void print_sample(FILE *out, const Part *part, const double *values, void *stored) {
    const Codec *codec = part->codec;
    const char delimiter = delimiter_of(part);
    const bool is_single = codec->type == VALUE_FLOAT32 || codec->type == VALUE_FLOAT16;
    const double *in_order = stored;
    codec_values_to_stored(stored, codec, values, VALUE_FLOAT64);
    for (size_t i = 0; i < codec->value_count; i++) {
        char buffer[CELL_BYTES];
        const Column *column = codec->columns ? &codec->columns[i] : NULL;
        if (!column && is_single)
            fprintf(out, "%.*g", FLT_DECIMAL_DIG, (float)in_order[i]);
        else if (!column)
            fprintf(out, "%.*g", DBL_DECIMAL_DIG, in_order[i]);
        else if (column->kind == COLUMN_CATEGORY || isnan(values[i]))
            print_text(out, column_format(buffer, column, values[i]), codec->value_count == 1);
        else
            fputs_unlocked(column_format(buffer, column, values[i]), out);
        fputc_unlocked(i + 1 < codec->value_count ? delimiter : '\n', out);
    }
}

const StreamFormat csv_stream = {print_header, print_sample};
