// What --rules says about a table's rules: which to add, and which of those found to drop.
#pragma once

#include "data/encoding/rule.h"

typedef struct {
    Rules added;
    Rules dropped; // only their terms are set: a rule goes if it names all of those columns
    bool drops_all;
} RuleStatements;

// `text` may be NULL. The rows say what a category decides, and most must keep each added rule.
Status rule_statements_read(Pool *pool, RuleStatements *statements, const char *text,
                            const Column *columns, Rows rows);

bool rule_is_dropped(const RuleStatements *statements, const Rule *rule);

// Takes out of `rules` what is dropped or stated again, and puts what is added before the rest.
Status rule_statements_apply(Pool *pool, Rules *rules, const RuleStatements *statements);
