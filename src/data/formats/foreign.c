#include "data/formats/foreign.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "data/formats/binary_file.h"

enum { HEAD_BYTES = 512, MOST_SIGNATURES = 5, MOST_EXTENSIONS = 8 };

typedef struct {
    size_t offset;
    const char *bytes;
    size_t length;
} Signature;

#define AT(offset, text)                                                                           \
    { offset, text, sizeof(text) - 1 }

typedef struct {
    ForeignFormat format;
    const char *extensions[MOST_EXTENSIONS];
    Signature signatures[MOST_SIGNATURES]; // any of which is enough
} Row;

static const char to_png[] = "convert it to PNG, as mogrify -format png does";
static const char to_array[] = "save it as NPY or HDF5";
static const char to_table[] = "save it as CSV";
static const char to_either[] = "save it as CSV, NPY or HDF5";
static const char to_gzip[] = "unpack it, or pack it with gzip";
static const char unpack[] = "unpack it";

// The first row that fits counts.
static const Row rows[] = {
    {{"a DICOM image", "save it as 16-bit PNG, NPY or HDF5", true},
     .extensions = {".dcm", ".dicom", ".ima"},
     {AT(128, "DICM")}},
    {{"a GIF image", to_png, true}, .extensions = {".gif"}, {AT(0, "GIF87a"), AT(0, "GIF89a")}},
    {{"a WebP image", to_png, true}, .extensions = {".webp"}, {AT(8, "WEBPVP8")}},
    {{"a HEIF or AVIF image", to_png, true},
     .extensions = {".heic", ".heif", ".avif"},
     {AT(4, "ftyphei"), AT(4, "ftypmif1"), AT(4, "ftypavi")}},
    {{"a JPEG 2000 image", to_png, true},
     .extensions = {".jp2", ".j2k"},
     {AT(4, "jP  \r\n"), AT(0, "\xFF\x4F\xFF\x51")}},
    {{"a JPEG XL image", to_png, true}, .extensions = {".jxl"}, {AT(4, "JXL \r\n")}},
    {{"an OpenEXR image", to_array, true}, .extensions = {".exr"}, {AT(0, "v/1\1")}},
    {{"a Photoshop image", to_png, true}, .extensions = {".psd"}, {AT(0, "8BPS")}},
    {{"a Netpbm image", to_png, true},
     .extensions = {".pbm", ".pgm", ".ppm", ".pnm"},
     {AT(0, "P4\n"), AT(0, "P5\n"), AT(0, "P6\n")}},
    {{"a Targa image", to_png, true}, .extensions = {".tga"}},
    {{"a camera's raw image", "develop it to 16-bit PNG", true},
     .extensions = {".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2"}},
    {{"a microscope's own image file", to_array, true},
     .extensions = {".czi", ".nd2", ".lif", ".lsm", ".mrc", ".dm3", ".dm4"}},
    {{"a NIfTI image", to_array, true},
     .extensions = {".nii", ".nii.gz"},
     {AT(344, "n+1\0"), AT(344, "ni1\0"), AT(4, "n+2\0")}},
    {{"a NRRD image", to_array, true}, .extensions = {".nrrd"}, {AT(0, "NRRD000")}},
    {{"a FITS file", to_array, true},
     .extensions = {".fits", ".fit", ".fts"},
     {AT(0, "SIMPLE  =")}},

    {{"classic NetCDF", "nccopy -k nc4 turns it into HDF5", false},
     .signatures = {AT(0, "CDF\1"), AT(0, "CDF\2")}},
    {{"classic NetCDF (CDF-5)", "nccopy -k nc4 turns it into HDF5", false},
     .signatures = {AT(0, "CDF\5")}},
    {{"a GRIB file", "cdo -f nc4 copy turns it into HDF5", false},
     .extensions = {".grib", ".grib2", ".grb", ".grb2"},
     {AT(0, "GRIB")}},
    {{"a BUFR file", to_either, false}, .extensions = {".bufr"}, {AT(0, "BUFR")}},
    {{"HDF4", "h4toh5 turns it into HDF5", false}, .signatures = {AT(0, "\x0E\3\x13\1")}},
    {{"a MATLAB 5 file", "save it again with -v7.3, which is HDF5", false},
     .signatures = {AT(0, "MATLAB 5.0 MAT")}},
    {{"a ROOT file", "save its branches as CSV, NPY or HDF5, as with uproot", false},
     .extensions = {".root"},
     {AT(0, "root\0")}},
    {{"a WAV file", "save its samples as NPY, and cut them with --window", false},
     .extensions = {".wav"},
     {AT(8, "WAVE")}},
    {{"compressed sound", "save its samples as NPY, and cut them with --window", false},
     .extensions = {".flac", ".ogg", ".mp3", ".m4a"},
     {AT(0, "fLaC"), AT(0, "OggS"), AT(0, "ID3\3"), AT(0, "ID3\4")}},
    {{"a video", "save its frames as PNG", false},
     .extensions = {".mp4", ".mov", ".avi", ".mkv"},
     {AT(4, "ftyp"), AT(8, "AVI LIST"), AT(0, "\x1A\x45\xDF\xA3")}},

    {{"a Parquet file", "save it as CSV or HDF5", false},
     .extensions = {".parquet"},
     {AT(0, "PAR1")}},
    {{"a Feather or Arrow file", to_table, false},
     .extensions = {".feather", ".arrow"},
     {AT(0, "ARROW1\0"), AT(0, "FEA1")}},
    {{"an ORC file", to_table, false}, .extensions = {".orc"}},
    {{"an Avro file", to_table, false}, .extensions = {".avro"}, {AT(0, "Obj\1")}},
    {{"an SQLite database", "export a table as CSV", false},
     .signatures = {AT(0, "SQLite format 3")}},
    {{"an Excel workbook", to_table, false}, .signatures = {AT(0, "\xD0\xCF\x11\xE0")}},
    {{"an R data file", "save it with write.csv", false},
     .extensions = {".rds", ".rda", ".rdata"},
     {AT(0, "RDX2\n"), AT(0, "RDX3\n"), AT(0, "X\n\0\0\0")}},
    {{"a Stata file", "save it as CSV with export delimited", false},
     .extensions = {".dta"},
     {AT(0, "<stata_dta>")}},
    {{"an SPSS file", to_table, false},
     .extensions = {".sav", ".zsav"},
     {AT(0, "$FL2"), AT(0, "$FL3")}},
    {{"a SAS file", to_table, false},
     .extensions = {".sas7bdat", ".xpt"},
     {AT(12, "\xC2\xEA\x81\x60"), AT(0, "HEADER RECORD*******LIB")}},
    {{"a Python pickle", to_either, false},
     .extensions = {".pkl", ".pickle", ".joblib"},
     {AT(0, "\x80\2"), AT(0, "\x80\3"), AT(0, "\x80\4"), AT(0, "\x80\5")}},
    {{"a file of tensors", to_array, false}, .extensions = {".safetensors", ".tfrecord"}},
    {{"a PDF document", "save its table as CSV, or its images as PNG", false},
     .signatures = {AT(0, "%PDF-")}},
    {{"JSON", to_table, false},
     .signatures = {AT(0, "{\""), AT(0, "[{"), AT(0, "{\n"), AT(0, "[\n")}},
    {{"XML or a web page", to_table, false},
     .signatures = {AT(0, "<?xml"), AT(0, "<!DOCTYPE"), AT(0, "<!doctype"), AT(0, "<html")}},
    {{"a Git LFS pointer", "git lfs pull fetches the data", false},
     .signatures = {AT(0, "version https://git-lfs")}},

    {{"a zip archive, such as .xlsx or .pt", "unpack it, or save it as CSV or NPY", false},
     .signatures = {AT(0, "PK\3\4")}},
    {{"a tar archive", unpack, false}, .extensions = {".tar"}, {AT(257, "ustar")}},
    {{"a 7-Zip archive", unpack, false}, .signatures = {AT(0, "7z\xBC\xAF")}},
    {{"a RAR archive", unpack, false}, .signatures = {AT(0, "Rar!\x1A")}},
    {{"packed with xz", to_gzip, false}, .signatures = {AT(0, "\xFD\x37zXZ")}},
    {{"packed with bzip2", to_gzip, false}, .signatures = {AT(4, "1AY&SY")}},
    {{"packed with zstd", to_gzip, false}, .signatures = {AT(0, "\x28\xB5\x2F\xFD")}},
    {{"packed with LZ4", to_gzip, false}, .signatures = {AT(0, "\4\x22\x4D\x18")}},
    {{"packed with compress", to_gzip, false}, .signatures = {AT(0, "\x1F\x9D")}},

    // These two are last because they are the least certain.
    {{"a BMP image", to_png, true}, .extensions = {".bmp"}, {AT(0, "BM")}},
    {{"a MATLAB file, but not HDF5", "save it again with -v7.3, which is HDF5", false},
     .extensions = {".mat"}},
};

typedef struct {
    unsigned char bytes[HEAD_BYTES];
    size_t length; // 0 if the file cannot be read
} Head;

static Head read_head(const char *path) {
    SCOPED_POOL(scratch);
    BinaryFile *file;
    Head head = {0};
    if (binary_open(&scratch, &file, path) != OK ||
        binary_read_next(file, head.bytes, &head.length, sizeof head.bytes) != OK)
        head.length = 0;
    return head;
}

static bool is_binary(const Head *head) {
    const bool is_utf16 =
        memcmp(head->bytes, "\xFF\xFE", 2) == 0 || memcmp(head->bytes, "\xFE\xFF", 2) == 0;
    for (size_t i = 0; !is_utf16 && i < head->length; i++)
        if (head->bytes[i] < '\t') return true;
    return false;
}

bool file_looks_binary(const char *path) {
    const Head head = read_head(path);
    return is_binary(&head);
}

// A table may well have a column that is named GRIB or BMI.
static bool could_be_in_a_table(const Signature *signature) {
    enum { LONGEST_CHANCE_WORD = 5 };
    for (size_t i = 0; i < signature->length; i++) {
        const unsigned char byte = signature->bytes[i];
        if (!isalnum(byte) && !isspace(byte)) return false;
    }
    return signature->length <= LONGEST_CHANCE_WORD;
}

static bool has_signature(const Head *head, const Signature *signature) {
    return signature->offset + signature->length <= head->length &&
           memcmp(head->bytes + signature->offset, signature->bytes, signature->length) == 0 &&
           (is_binary(head) || !could_be_in_a_table(signature));
}

const ForeignFormat *foreign_format_of_file(const char *path) {
    const Head head = read_head(path);
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++)
        for (size_t i = 0; i < MOST_SIGNATURES && row->signatures[i].bytes; i++)
            if (has_signature(&head, &row->signatures[i])) return &row->format;
    return NULL;
}

const ForeignFormat *foreign_format_of_name(const char *path) {
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++)
        for (size_t i = 0; i < MOST_EXTENSIONS && row->extensions[i]; i++)
            if (path_has_extension(path, row->extensions[i])) return &row->format;
    return NULL;
}

const ForeignFormat *foreign_format_of_folder(const char *path) {
    static const ForeignFormat zarr = {"a Zarr store",
                                       "save it as NPY or HDF5, as xarray's to_netcdf does", false};
    static const ForeignFormat lmdb = {"an LMDB database", "save it as PNG files, NPY or HDF5",
                                       false};
    static const struct {
        const char *member;
        const ForeignFormat *format;
    } signs[] = {{".zarray", &zarr}, {".zgroup", &zarr}, {"zarr.json", &zarr}, {"data.mdb", &lmdb}};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        char member[PATH_MAX];
        snprintf(member, sizeof member, "%s/%s", path, signs[i].member);
        if (access(member, F_OK) == 0) return signs[i].format;
    }
    return NULL;
}
