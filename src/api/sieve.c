#include "api/sieve.h"

#include <inttypes.h>
#include <string.h>

#include "api/draw.h"
#include "base/log.h"
#include "comm/comm.h"

enum {
    FIRST_ROUND = 1024,          // rows; rounds double, so that a small job draws little
    MOST_ROUND_VALUES = 1 << 24, // since every rank may be sent them all
    // The search gives up when the rows found fall behind one in RAREST, after a head start.
    RAREST = 50000,
    HEAD_START = 450000,
    ROWS_TO_ESTIMATE = 30, // found, which tell their share within about a fifth
};
static const double LONG_SEARCH = 1e7, LONGEST_SKIP = 1e9; // rows tried

struct Sieve {
    SievePlan plan;
    Condition condition; // narrowed to what meets the tests
    Drawn drawn;
    double *conditions; // [this rank's share of a round x condition_value_count]
    size_t round, longest_round;
    uint64_t drawn_count, tried, found; // `tried` ends with the last row that was taken

    // What the last round found, as records: a row's values, and then its index in the sequence.
    // Each rank has `room` records, and fills the first found_by_rank[rank] of them.
    double *records;
    size_t *found_by_rank, room;
    size_t next_rank, next_record;
};

static size_t record_width(const Sieve *sieve) {
    return sieve->plan.model->codec->value_count + 1;
}

static Status draw_share(Sieve *sieve, Range rows) {
    const SievePlan *plan = &sieve->plan;
    const size_t width = condition_value_count(&sieve->condition);
    for (size_t i = 0; width && i < rows.count; i++)
        memcpy(sieve->conditions + i * width,
               plan->label ? plan->label
                           : condition_draw(&sieve->condition, plan->seed, rows.first + i),
               width * sizeof(double));
    const Draw draw = {plan->seed, rows.first, rows.count, .conditions = sieve->conditions};
    return draw_samples(&sieve->drawn, plan->model, draw);
}

static Status search_round(Sieve *sieve) {
    const size_t columns = sieve->plan.model->codec->value_count, width = record_width(sieve);
    const double *values = sieve->drawn.values;
    Range rows = comm_share(sieve->round);
    rows.first += sieve->drawn_count;
    TRY(draw_share(sieve, rows));
    sieve->drawn_count += sieve->round;
    sieve->round = min_size(2 * sieve->round, sieve->longest_round);

    size_t found = 0;
    for (size_t i = 0; i < rows.count; i++)
        if (where_holds(sieve->plan.where, values + i * columns)) found++;
    sieve->found_by_rank[comm_rank()] = found;
    TRY(comm_gather_shares(sieve->found_by_rank, comm_size(), sizeof(size_t)));
    sieve->room = sieve->next_rank = sieve->next_record = 0;
    for (int rank = 0; rank < comm_size(); rank++)
        sieve->room = max_size(sieve->room, sieve->found_by_rank[rank]);

    double *record = sieve->records + comm_rank() * sieve->room * width;
    for (size_t i = 0; i < rows.count; i++) {
        if (!where_holds(sieve->plan.where, values + i * columns)) continue;
        memcpy(record, values + i * columns, columns * sizeof *record);
        record[columns] = (double)(rows.first + i);
        record += width;
    }
    return comm_gather_shares(sieve->records, comm_size(), sieve->room * width * sizeof *record);
}

// Gives NULL when the last round has no more.
static const double *next_of_round(Sieve *sieve) {
    for (; sieve->next_rank < (size_t)comm_size(); sieve->next_rank++, sieve->next_record = 0) {
        if (sieve->next_record == sieve->found_by_rank[sieve->next_rank]) continue;
        const size_t place = sieve->next_rank * sieve->room + sieve->next_record++;
        return sieve->records + place * record_width(sieve);
    }
    return NULL;
}

static Status foresee_work(const Sieve *sieve) {
    const SievePlan *plan = &sieve->plan;
    const double rows_each = (double)sieve->tried / (double)sieve->found;
    const double in_all = rows_each * (double)range_end(plan->wanted);
    if (rows_each * (double)plan->wanted.first > LONGEST_SKIP)
        return FAIL_USAGE("with --where, --offset %zu means drawing about %.2g rows only to pass "
                          "over them; give each part its own --seed instead",
                          plan->wanted.first, rows_each * (double)plan->wanted.first);
    if (in_all > LONG_SEARCH)
        log_note("about 1 row in %.0f meets --where, so this draws about %.2g; more ranks share "
                 "that work",
                 rows_each, in_all);
    return OK;
}

static Status find_next(const double **record, Sieve *sieve) {
    const uint64_t limit = HEAD_START + RAREST * (sieve->found + 1);
    const size_t index_place = record_width(sieve) - 1;
    while (!(*record = next_of_round(sieve)) && sieve->drawn_count < limit)
        TRY(search_round(sieve));
    if (!*record || (uint64_t)(*record)[index_place] >= limit)
        return FAIL_USAGE("--where '%s' is too rare to be met: %" PRIu64 " of %" PRIu64
                          " rows did. Widen it, or train with --condition on its columns and use "
                          "--label",
                          sieve->plan.where->text, sieve->found, limit);
    sieve->tried = (uint64_t)(*record)[index_place] + 1;
    return ++sieve->found == ROWS_TO_ESTIMATE ? foresee_work(sieve) : OK;
}

Status sieve_take(Sieve *sieve, double *values, size_t count, Range mine) {
    const Codec *codec = sieve->plan.model->codec;
    const uint64_t first = sieve->found;
    for (size_t i = 0; i < count; i++) {
        const double *record;
        TRY(find_next(&record, sieve));
        if (i >= mine.first && i < range_end(mine))
            memcpy(values + (i - mine.first) * codec->value_count, record,
                   codec->value_count * sizeof *values);
    }
    number_identifiers(values, codec, (Range){first + mine.first, mine.count});
    return OK;
}

static Status choose_conditions(Pool *pool, Sieve *sieve) {
    const SievePlan *plan = &sieve->plan;
    const Codec *codec = plan->model->codec;
    if (!plan->label) return where_narrow_condition(pool, &sieve->condition, plan->where, codec);
    sieve->condition = codec->condition;
    if (where_holds_for_condition(plan->where, codec, plan->label)) return OK;
    return FAIL_USAGE("--where '%s' cannot be met with this --label", plan->where->text);
}

Status sieve_create(Pool *pool, Sieve **created, SievePlan plan) {
    const Codec *codec = plan.model->codec;
    TRY(where_check_possible(plan.where, codec));
    TRY(POOL_ALLOC(pool, created, 1));
    Sieve *sieve = *created;
    sieve->plan = plan;
    TRY(choose_conditions(pool, sieve));

    const size_t ranks = comm_size(), width = record_width(sieve);
    double portion = (double)model_portion(plan.model, &plan.model->gan.generator);
    TRY(comm_max(&portion, 1));
    const size_t each = min_size((size_t)portion, divide_up(MOST_ROUND_VALUES, ranks * width));
    sieve->longest_round = each * ranks;
    sieve->round = min_size(FIRST_ROUND, sieve->longest_round);
    TRY(drawn_create(pool, &sieve->drawn, codec, each));
    TRY(POOL_ALLOC(pool, &sieve->conditions, each * condition_value_count(&codec->condition)));
    TRY(POOL_ALLOC(pool, &sieve->records, sieve->longest_round * width));
    TRY(POOL_ALLOC(pool, &sieve->found_by_rank, ranks));
    return sieve_take(sieve, NULL, plan.wanted.first, (Range){0});
}

uint64_t sieve_rows_tried(const Sieve *sieve) {
    return sieve->tried;
}
