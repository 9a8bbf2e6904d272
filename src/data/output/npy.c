#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "data/output/sink.h"

// The preamble is the magic string, version 1.0, and the length of the header's remainder.
enum { HEADER_BYTES = 256, PREAMBLE_BYTES = 10 };

static void print_header(FILE *out, const Part *part, size_t count) {
    const Codec *codec = part->codec;
    const ValueTypeInfo *type = &value_types[codec->type];
    const int length = HEADER_BYTES - PREAMBLE_BYTES;
    fprintf(out, "\x93NUMPY%c%c%c%c", 1, 0, length, 0);
    int used = fprintf(out, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%zu,",
                       __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', type->family,
                       type->bytes, count);
    for (int axis = 0; axis < codec->shape.axes; axis++)
        used += fprintf(out, " %zu,", codec->shape.extent[axis]);
    fprintf(out, "%-*s\n", length - used - 1, "), }");
}

static void print_sample(FILE *out, const Part *part, const double *values, void *stored) {
    const Codec *codec = part->codec;
    codec_values_to_stored(stored, codec, values, codec->type);
    (void)fwrite_unlocked(stored, value_types[codec->type].bytes, codec->value_count, out);
}

const StreamFormat npy_stream = {print_header, print_sample};

// NumPy pads a header of this kind to half the length, and puts no comma after a second extent.
bool npy_is_our_output(size_t *count, const char *path) {
    static const char shape_key[] = "'fortran_order': False, 'shape': (";
    char header[HEADER_BYTES + 1];
    if (file_read_start(header, sizeof header, path) != HEADER_BYTES) return false;
    const char *text = header + PREAMBLE_BYTES, *shape = strstr(text, shape_key);
    if (!shape || !strstr(shape, ",), }") || strchr(text, '\n') != &header[HEADER_BYTES - 1])
        return false;
    *count = strtoull(shape + strlen(shape_key), NULL, 10);
    return true;
}
