// The formats that data can be read from. Each is one file in formats/ and one row in format.c.
#pragma once

#include "data/tables/request.h"
#include "data/tables/table.h"

typedef enum {
    ARRAY_MEASURED, // its transforms are fitted
    ARRAY_PIXELS,   // from image files: uint8 or uint16, channels last
    ARRAY_UNSCALED, // near unit scale already
} ArrayNature;

// The numbers in one file, as rows along its first axis.
typedef struct Array Array;
struct Array {
    size_t rows;
    Shape row_shape;
    ValueType type;
    ArrayNature nature;
    // Gives the rows in C order and this machine's byte order.
    Status (*read)(Array *array, void *out, Range rows);
    void *state;

    // Optional. Where the rows lie one after another, so that the system can read ahead.
    struct {
        bool is_known;
        int descriptor;
        uint64_t offset;
    } extent;
    size_t chunk_rows; // that are stored, and must be read, together
    double fills[3];   // values that the file declares to mean "no data"
    size_t fill_count;
    bool *unwritten;     // NULL, or for each row whether a part of it was never written
    const Table *labels; // NULL, or a class for each row
    // The files that hold its values besides the one that was opened, such as a folder's images.
    const char **files;
    size_t file_count;
};

enum { SIGNATURE_BYTES = 8 };

struct Format {
    const char *name;
    const char *extensions; // that promise this format, each followed by a space
    // `start` holds the file's first bytes, decompressed.
    bool (*recognises)(const char *path, const unsigned char start[SIGNATURE_BYTES]);
    // A format has one of these, or both and `holds_table` to choose.
    Status (*open_array)(Pool *pool, Array *array, const Request *request, const char *path);
    Status (*read_table)(Pool *pool, Table *table, const Request *request);
    Status (*holds_table)(bool *answer, const Location *location);
    bool joins_files; // all the paths make one array
};

extern const Format toy_format, npy_format, idx_format, hdf5_format, images_format, csv_format;

Status location_find(Pool *pool, Location *location, const char *text);
Status location_holds_table(bool *answer, const Location *location);

// Reads a table, or an array of numbers as one.
Status table_read(Pool *pool, Table *table, const Request *request);

// Takes an array's rows and their shape from all its extents.
Status array_set_shape(Array *array, const uint64_t *extents, size_t axes);

// Makes an array of images give them scaled and cropped.
Status array_resize(Pool *pool, Array *array, const char *image_size);

static inline size_t array_row_bytes(const Array *array) {
    return shape_values(&array->row_shape) * value_types[array->type].bytes;
}
