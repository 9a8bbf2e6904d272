// The formats that data can be read from. Each is one file in formats/ and one row in format.c.
#pragma once

#include "data/tables/request.h"
#include "data/tables/table.h"
#include "data/values/box.h"
#include "data/values/conventions.h"

typedef enum {
    ARRAY_MEASURED, // its transforms are fitted
    ARRAY_PIXELS,   // from image files: uint8 or uint16, channels last
    ARRAY_UNSCALED, // near unit scale already
} ArrayNature;

typedef struct Array Array;

// Where reading one row means going through more than this, a file is read tile by tile.
enum { WIDEST_BAND_BYTES = 24 << 20 };

// How a grid of numbers lies in its file. Shapes and boxes have the file's axes. See storage.h.
typedef struct {
    Shape shape;
    Shape chunk;              // has no axes if the numbers are in one run
    bool reads_within_chunks; // so that a row costs no more than its own bytes
    bool is_reversed;         // its writer sees the axes in reverse order, as Fortran and MATLAB do
    bool is_stream;           // going back means reading from the start again
    const Box *holes;         // parts that were never written, and that no fill value marks
    size_t hole_count;
    bool lacks_chunks; // so that writing may have stopped inside another
    // Gives a box in C order and this machine's byte order.
    Status (*read)(const Array *array, void *out, const Box *box);
    void *state;

    // Set by storage_attach().
    int stored_axis[MAX_STORED_AXES]; // that each axis of the array is
    bool samples_come_last;
} Storage;

// The numbers in one file, as rows along its first axis.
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
    size_t chunk_rows; // that are stored together
    Storage storage;
    Conventions conventions;
    const Table *labels; // NULL, or a class for each row
    // The files that hold its values, such as a folder's images. None means the one that was
    // opened.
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

// A format's address differs between ranks, and its number does not.
size_t format_number(const Format *format);
const Format *format_with_number(size_t number);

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
