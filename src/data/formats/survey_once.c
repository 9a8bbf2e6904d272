#include "data/formats/survey_once.h"

#include "comm/comm.h"

static Status find(Pool *pool, Location *location, bool *is_table, const char *text) {
    TRY(location_find(pool, location, text));
    return location_holds_table(is_table, location);
}

Status location_find_once(Pool *pool, Location *location, bool *is_table, const char *text) {
    *location = (Location){.text = text};
    TRY(comm_agree(comm_rank() == 0 ? find(pool, location, is_table, text) : OK));
    size_t format = comm_rank() == 0 ? format_number(location->format) : 0;
    TRY(comm_broadcast(&format, sizeof format, 0));
    location->format = format_with_number(format);
    TRY(comm_broadcast(is_table, sizeof *is_table, 0));
    TRY(comm_broadcast_text(pool, &location->inner));
    return comm_broadcast_texts(pool, &location->paths, &location->path_count);
}

static Status broadcast_files(Pool *pool, Source *source) {
    TRY(comm_broadcast(source->files, source->file_count * sizeof *source->files, 0));
    // Until they are replaced, rank 0's pointers tell the others which files have gaps.
    for (SourceFile *file = source->files; file < source->files + source->file_count; file++) {
        if (file->unwritten_rows)
            TRY(comm_broadcast_block(pool, &file->unwritten_rows, file->rows * sizeof(bool)));
        if (file->unwritten_cells)
            TRY(comm_broadcast_block(pool, &file->unwritten_cells, file->cells * sizeof(bool)));
    }
    return OK;
}

Status source_open_once(Pool *pool, Source **source, const Request *request) {
    // Images are one array, whose reader shares the work among the ranks by itself.
    if (request->location.format->joins_files) return source_open(pool, source, request);
    TRY(comm_agree(comm_rank() == 0 ? source_open(pool, source, request)
                                    : source_create(pool, source, request)));
    TRY(comm_broadcast(*source, SOURCE_SURVEY_BYTES, 0));
    return broadcast_files(pool, *source);
}
