#include "data/encoding/facts.h"

#include "data/encoding/json_parts.h"

static const char archive_name[] = "data/facts";
static const char format_1_name[] = "data/codec"; // which held those of the keys that it knew

Status facts_save(Archive *archive, const DataFacts *facts) {
    SCOPED_POOL(scratch);
    const char *text;
    json_t *json =
        json_pack("{sI sI so sI sb}", "scanned_fingerprint", (json_int_t)facts->fingerprint,
                  "stamp", (json_int_t)facts->stamp, "incomplete",
                  ranges_to_json(facts->incomplete, facts->incomplete_count), "shuffle_block",
                  (json_int_t)facts->shuffle_block, "holds_out_groups", facts->holds_out_groups);
    TRY(text_from_json(&scratch, &text, json));
    return archive_put_text(archive, archive_name, text);
}

static Status parse(Pool *pool, DataFacts *facts, const char *text) {
    SCOPED_POOL(scratch);
    json_t *json, *incomplete;
    json_int_t fingerprint, stamp = 0, shuffle_block = 0;
    TRY(json_from_text(&scratch, &json, text));
    UNPACK(json, "{sI s?I so s?I}", "scanned_fingerprint", &fingerprint, "stamp", &stamp,
           "incomplete", &incomplete, "shuffle_block", &shuffle_block);
    *facts = (DataFacts){fingerprint, stamp, .shuffle_block = shuffle_block};
    facts->holds_out_groups = json_is_true(json_object_get(json, "holds_out_groups"));
    return ranges_from_json(pool, &facts->incomplete, &facts->incomplete_count, incomplete);
}

Status facts_load(Pool *pool, const DataFacts **loaded, Archive *archive) {
    SCOPED_POOL(scratch);
    DataFacts *facts;
    const char *text;
    if (archive_get_text(&scratch, archive, &text, archive_name) != OK)
        TRY(archive_get_text(&scratch, archive, &text, format_1_name));
    TRY(POOL_ALLOC(pool, &facts, 1));
    *loaded = facts;
    return status_in(parse(pool, facts, text), "cannot use the checkpoint's %s", archive_name);
}
