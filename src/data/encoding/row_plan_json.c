#include "data/encoding/row_plan_json.h"

#include <math.h>

#include "data/encoding/column_json.h"
#include "data/encoding/json_parts.h"

static const char *const rule_kind_names[] = {"at least", "linear", "decides",
                                              "excludes", "one of", NULL};
static const char *const source_names[] = {"itself", "difference", "exact sum", "copy",
                                           "flags",  "ratio",      "share",     NULL};

static const char *const rounding_names[] = {"down", "nearest", "up", NULL};

static json_t *rule_to_json(const Rule *rule) {
    json_t *terms = json_array(), *pairings = json_array();
    for (const RuleTerm *term = rule->terms; term < rule->terms + rule->term_count; term++)
        terms = list_append(terms, json_pack("[If]", (json_int_t)term->column, term->factor));
    for (const Pairing *pair = rule->pairings; pair < rule->pairings + rule->pairing_count; pair++)
        pairings = list_append(pairings, json_pack("[oo]", number_to_json(pair->leading),
                                                   number_to_json(pair->following)));
    // clang-format off
    return json_pack("{ss sI so sf sf sb sI sb sb so}",
        "kind", rule_kind_names[rule->kind],
        "column", (json_int_t)rule->column,
        "terms", terms,
        "constant", rule->constant,
        "tolerance", rule->tolerance,
        "skips_missing", rule->skips_missing,
        "leader", (json_int_t)rule->leader,
        "leads_by_state", rule->leads_by_state,
        "is_approximate", rule->is_approximate,
        "pairings", pairings);
    // clang-format on
}

static json_t *shares_to_json(const ColumnPart *part) {
    return numbers_to_json(part->shares, part->shares ? column_choices(&part->column) : 0);
}

// A part that is never needed was never fitted.
static json_t *part_to_json(const ColumnPart *part) {
    const bool is_fitted = part->column.level_count || part->column.knot_count;
    return json_pack("{so so}", "column",
                     is_fitted ? column_to_json(&part->column, 0, true) : json_null(), "shares",
                     shares_to_json(part));
}

static json_t *coarse_to_json(CoarseRounding coarse) {
    return json_pack("{sf ss}", "step", coarse.step, "way", rounding_names[coarse.way]);
}

static json_t *derivation_to_json(const Derivation *derivation) {
    if (!derivation->has_fitted_parts) return shares_to_json(&derivation->own);
    // clang-format off
    return json_pack("{ss so so so sI so* so* so so}",
        "source", source_names[derivation->source],
        "look_up", rule_to_json(&derivation->look_up),
        "base", rule_to_json(&derivation->base),
        "flags", rule_to_json(&derivation->flags),
        "first_flag", (json_int_t)derivation->first_flag,
        "bill", derivation->is_share_of_bill ? json_integer((json_int_t)derivation->bill) : NULL,
        "coarse", derivation->coarse.step > 0 ? coarse_to_json(derivation->coarse) : NULL,
        "own", part_to_json(&derivation->own),
        "remainder", part_to_json(&derivation->remainder));
    // clang-format on
}

static json_t *rule_in_words(const Rule *rule, const Column *columns) {
    SCOPED_POOL(scratch);
    const char *text;
    return rule_describe(&scratch, &text, rule, columns) == OK ? json_string(text) : NULL;
}

json_t *row_plan_to_json(const RowPlan *plan, bool whole) {
    json_t *rules = json_array();
    for (const Rule *rule = plan->rules.all; rule < plan->rules.all + plan->rules.count; rule++)
        rules = list_append(rules, whole ? rule_to_json(rule) : rule_in_words(rule, plan->columns));
    if (!whole) return rules;
    json_t *derivations = json_array();
    for (size_t i = 0; i < plan->width; i++)
        derivations = list_append(derivations, derivation_to_json(&plan->derivations[i]));
    return json_pack("{so so}", "kept", rules, "derivations", derivations);
}

static Status check_column(const RowPlan *plan, json_int_t column) {
    if (column >= 0 && (size_t)column < plan->width) return OK;
    return FAIL("a rule names a column that the table lacks");
}

static Status terms_from_json(Pool *pool, Rule *rule, const json_t *list, const RowPlan *plan) {
    rule->term_count = json_array_size(list);
    TRY(POOL_ALLOC(pool, &rule->terms, rule->term_count));
    for (size_t i = 0; i < rule->term_count; i++) {
        json_int_t column;
        UNPACK(json_array_get(list, i), "[IF]", &column, &rule->terms[i].factor);
        TRY(check_column(plan, column));
        rule->terms[i].column = column;
    }
    return OK;
}

static Status pairings_from_json(Pool *pool, Rule *rule, const json_t *list) {
    rule->pairing_count = json_array_size(list);
    TRY(POOL_ALLOC(pool, &rule->pairings, rule->pairing_count));
    for (size_t i = 0; i < rule->pairing_count; i++) {
        json_t *leading, *following;
        UNPACK(json_array_get(list, i), "[oo]", &leading, &following);
        rule->pairings[i] = (Pairing){pairing_value(number_from_json(leading)),
                                      pairing_value(number_from_json(following))};
    }
    return OK;
}

static Status rule_from_json(Pool *pool, Rule *rule, json_t *json, const RowPlan *plan) {
    const char *kind_name;
    json_int_t column, leader;
    json_t *terms, *pairings;
    int kind, skips_missing, leads_by_state;
    UNPACK(json, "{ss sI so sF sF sb sI sb so}", "kind", &kind_name, "column", &column, "terms",
           &terms, "constant", &rule->constant, "tolerance", &rule->tolerance, "skips_missing",
           &skips_missing, "leader", &leader, "leads_by_state", &leads_by_state, "pairings",
           &pairings);
    TRY(index_from_name(&kind, kind_name, rule_kind_names));
    TRY(check_column(plan, column));
    TRY(check_column(plan, leader));
    rule->kind = kind;
    rule->column = column;
    rule->leader = leader;
    rule->skips_missing = skips_missing;
    rule->leads_by_state = leads_by_state;
    rule->is_approximate = json_is_true(json_object_get(json, "is_approximate"));
    TRY(terms_from_json(pool, rule, terms, plan));
    return pairings_from_json(pool, rule, pairings);
}

static Status shares_from_json(Pool *pool, ColumnPart *part, const json_t *list) {
    size_t count;
    if (json_array_size(list) == 0) return OK;
    TRY(numbers_from_json(pool, &part->shares, &count, list));
    if (count == column_choices(&part->column)) return OK;
    return FAIL("the shares of column '%s' do not fit its levels", part->column.name);
}

static Status part_from_json(Pool *pool, ColumnPart *part, json_t *json,
                             const Condition *condition) {
    json_t *column, *shares;
    UNPACK(json, "{so so}", "column", &column, "shares", &shares);
    *part = (ColumnPart){0};
    if (json_is_null(column)) return OK;
    TRY(column_from_json(pool, &part->column, column, condition));
    return shares_from_json(pool, part, shares);
}

static Status coarse_from_json(CoarseRounding *coarse, json_t *json) {
    const char *name;
    int way;
    if (!json) return OK;
    UNPACK(json, "{sF ss}", "step", &coarse->step, "way", &name);
    TRY(index_from_name(&way, name, rounding_names));
    coarse->way = way;
    return OK;
}

static Status derivation_from_json(Pool *pool, Derivation *derivation, json_t *json,
                                   const RowPlan *plan, const Condition *condition) {
    if (json_is_array(json)) return shares_from_json(pool, &derivation->own, json);
    const char *source_name;
    json_t *look_up, *base, *flags, *own, *remainder;
    json_int_t first_flag;
    int source;
    UNPACK(json, "{ss so so so sI so so}", "source", &source_name, "look_up", &look_up, "base",
           &base, "flags", &flags, "first_flag", &first_flag, "own", &own, "remainder", &remainder);
    TRY(index_from_name(&source, source_name, source_names));
    TRY(check_column(plan, first_flag));
    derivation->source = source;
    derivation->first_flag = first_flag;
    derivation->has_fitted_parts = true;
    const json_t *bill = json_object_get(json, "bill");
    TRY(check_column(plan, json_integer_value(bill)));
    derivation->is_share_of_bill = json_is_integer(bill);
    derivation->bill = json_integer_value(bill);
    TRY(coarse_from_json(&derivation->coarse, json_object_get(json, "coarse")));
    TRY(rule_from_json(pool, &derivation->look_up, look_up, plan));
    TRY(rule_from_json(pool, &derivation->base, base, plan));
    TRY(rule_from_json(pool, &derivation->flags, flags, plan));
    if ((source == FROM_ITSELF || source == FROM_FLAGS) != (derivation->base.term_count == 0))
        return FAIL("a column's base does not fit how it is learned");
    TRY(part_from_json(pool, &derivation->own, own, condition));
    return part_from_json(pool, &derivation->remainder, remainder, condition);
}

Status row_plan_from_json(Pool *pool, RowPlan *plan, json_t *json, const Condition *condition) {
    if (!json) return OK;
    json_t *rules, *derivations;
    UNPACK(json, "{so so}", "kept", &rules, "derivations", &derivations);
    plan->rules.count = plan->rules.capacity = json_array_size(rules);
    TRY(POOL_ALLOC(pool, &plan->rules.all, plan->rules.count));
    for (size_t i = 0; i < plan->rules.count; i++) {
        Rule *rule = &plan->rules.all[i];
        TRY(rule_from_json(pool, rule, json_array_get(rules, i), plan));
        if (!rule->term_count && !rule->pairing_count) return FAIL("a rule is empty");
    }
    if (json_array_size(derivations) != plan->width) return FAIL("the rules do not fit the table");
    for (size_t i = 0; i < plan->width; i++)
        TRY(derivation_from_json(pool, &plan->derivations[i], json_array_get(derivations, i), plan,
                                 condition));
    return OK;
}
