// Finds columns that are a weighted sum of earlier ones, to the precision that they are written in.
// A Cholesky factorisation of the correlations takes in one column after another, and a column
// that adds next to nothing is a candidate.
#include <math.h>

#include "data/encoding/rule_finders.h"

enum { WINDOW = 128, FITTED_ROWS = 1024, SPARE_ROWS = 16 };

static const double SUM_ROUNDING = 1e-13;   // of a sum in double precision, as a share of it
static const double NEXT_TO_NOTHING = 1e-3; // of a column's variance, which rounding may explain
static const double FACTOR_NOISE = 5;       // standard errors that a fitted factor may be off by

// Some neighbouring columns of numbers, on rows that have them all.
typedef struct {
    size_t count, rows;
    bool skips_missing; // then it is on any rows, with 0 for what is missing
    size_t columns[WINDOW];
    double mean[WINDOW], deviation[WINDOW];
    double standard[WINDOW][FITTED_ROWS]; // centred, with a length of 1
} Window;

// The columns of a window that do not depend on each other.
typedef struct {
    size_t count;
    size_t members[WINDOW];       // places in the window
    double lower[WINDOW][WINDOW]; // the Cholesky factor of their correlations
} Basis;

static bool is_complete(const Window *window, const double *row) {
    for (size_t i = 0; i < window->count; i++)
        if (isnan(row[window->columns[i]])) return false;
    return true;
}

static void load_rows(Window *window, Rows probe) {
    window->rows = 0;
    for (size_t row = 0; row < probe.count && window->rows < FITTED_ROWS; row++) {
        if (!window->skips_missing && !is_complete(window, row_at(probe, row))) continue;
        for (size_t i = 0; i < window->count; i++) {
            const double value = row_at(probe, row)[window->columns[i]];
            window->standard[i][window->rows] = isnan(value) ? 0 : value;
        }
        window->rows++;
    }
}

// Leaves out the column that is missing most often. False if none ever is.
static bool drop_sparsest(Window *window, Rows probe) {
    size_t sparsest = 0, most_missing = 0;
    for (size_t i = 0; i < window->count; i++) {
        size_t missing = 0;
        for (size_t row = 0; row < probe.count; row++)
            if (isnan(row_at(probe, row)[window->columns[i]])) missing++;
        if (missing <= most_missing) continue;
        most_missing = missing;
        sparsest = i;
    }
    if (!most_missing) return false;
    window->count--;
    for (size_t i = sparsest; i < window->count; i++)
        window->columns[i] = window->columns[i + 1];
    return true;
}

static void standardise(Window *window, size_t place) {
    double *values = window->standard[place], mean = 0, squares = 0;
    for (size_t row = 0; row < window->rows; row++)
        mean += (values[row] - mean) / (row + 1);
    for (size_t row = 0; row < window->rows; row++)
        squares += pow(values[row] - mean, 2);
    for (size_t row = 0; row < window->rows; row++)
        values[row] = squares > 0 ? (values[row] - mean) / sqrt(squares) : 0;
    window->mean[place] = mean;
    window->deviation[place] = squares > 0 ? sqrt(squares / window->rows) : 0;
}

static void load_window(Window *window, const RuleSearch *search, Range columns) {
    window->count = 0;
    for (size_t column = columns.first; column < range_end(columns); column++)
        if (column_is_number(&search->columns[column])) window->columns[window->count++] = column;
    do
        load_rows(window, search->probe);
    while (window->rows < 2 * window->count + SPARE_ROWS && drop_sparsest(window, search->probe));
    for (size_t place = 0; place < window->count; place++)
        standardise(window, place);
}

// Fills the basis's next row for this column, and gives the share of its variance that is left.
static double project(Basis *basis, const Window *window, size_t place) {
    double *next = basis->lower[basis->count], left = 1;
    for (size_t i = 0; i < basis->count; i++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t row = 0; row < window->rows; row++)
            sum += window->standard[place][row] * window->standard[basis->members[i]][row];
        for (size_t j = 0; j < i; j++)
            sum -= basis->lower[i][j] * next[j];
        next[i] = sum / basis->lower[i][i];
        left -= next[i] * next[i];
    }
    return left;
}

static void admit(Basis *basis, size_t place, double left) {
    basis->lower[basis->count][basis->count] = sqrt(left);
    basis->members[basis->count++] = place;
}

// After project(): the least-squares weights of the members, for standardised columns.
static void solve(double *weights, const Basis *basis) {
    for (size_t i = basis->count; i-- > 0;) {
        weights[i] = basis->lower[basis->count][i];
        for (size_t j = i + 1; j < basis->count; j++)
            weights[i] -= basis->lower[j][i] * weights[j];
        weights[i] /= basis->lower[i][i];
    }
}

// The standard error of a member's weight, for each unit of error that the fit leaves.
static double weight_error(const Basis *basis, size_t member) {
    double inverse[WINDOW] = {0}, squares = 0; // a column of the factor's inverse
    for (size_t i = member; i < basis->count; i++) {
        inverse[i] = i == member ? 1 : 0;
        for (size_t j = member; j < i; j++)
            inverse[i] -= basis->lower[i][j] * inverse[j];
        inverse[i] /= basis->lower[i][i];
        squares += inverse[i] * inverse[i];
    }
    return sqrt(squares);
}

// A fraction such as 1/12 or 5/9, if the slack is too small for that to be chance. Otherwise NaN.
static double fraction_near(double value, double slack) {
    enum { LARGEST_DENOMINATOR = 3600 };
    const double rare = 1e-3; // about slack x d^2 of all numbers are near a fraction up to d
    for (int d = 1; d <= LARGEST_DENOMINATOR && slack * d * d < rare; d++)
        if (fabs(round(value * d) / d - value) <= slack) return round(value * d) / d;
    return NAN;
}

// The fraction, or the number with the fewest digits, that is within `slack` of the value.
static double simplest_near(double value, double slack) {
    if (fabs(value) <= slack) return 0;
    const double fraction = fraction_near(value, slack);
    if (!isnan(fraction)) return fraction;
    for (int power = (int)ceil(log10(fabs(value))); pow(10, power) > slack / 10; power--) {
        const double unit = pow(10, power), rounded = round(value / unit) * unit;
        if (fabs(rounded - value) <= slack) return rounded;
    }
    return value;
}

// After project(). `left` is what it gave. `rule->terms` has room for a window.
static void fit_terms(Rule *rule, const Basis *basis, const Window *window, size_t place,
                      double left) {
    const double error = FACTOR_NOISE * sqrt(fmax(left, SUM_ROUNDING) / window->rows);
    double weights[WINDOW], constant = window->mean[place];
    solve(weights, basis);
    for (size_t i = 0; i < basis->count; i++) {
        const size_t member = basis->members[i];
        const double scale = window->deviation[place] / window->deviation[member];
        const double factor =
            simplest_near(weights[i] * scale, error * weight_error(basis, i) * scale);
        if (factor == 0) continue;
        rule->terms[rule->term_count++] = (RuleTerm){window->columns[member], factor};
        constant -= factor * window->mean[member];
    }
    rule->constant = simplest_near(constant, error * window->deviation[place]);
}

// Tries the rule as an exact one, and then with what rounding each column could add up to.
static bool settle_tolerance(Rule *rule, const RuleSearch *search) {
    for (Rounding rounding = 0; rounding <= ROUNDING_OF_DIGITS; rounding++) {
        rule->tolerance = rule_tolerance(rule, search->columns, rounding);
        if (rule_holds(search, rule, search->probe) && rule_holds(search, rule, search->all))
            return true;
    }
    return false;
}

// Whether some row has the sum, though it lacks one of the terms.
static bool does_skip_missing(Rule rule, Rows rows) {
    rule.skips_missing = false;
    for (size_t i = 0; i < rows.count; i++)
        if (!isnan(row_at(rows, i)[rule.column]) && isnan(rule_sum(&rule, row_at(rows, i))))
            return true;
    return false;
}

static bool any_term_is_no_accident(const RuleSearch *search, const Rule *rule) {
    for (size_t term = 0; term < rule->term_count; term++)
        if (term_is_no_accident(search, rule, term)) return true;
    return false;
}

static Status search_window(const RuleSearch *search, const Window *window, Basis *basis) {
    basis->count = 0;
    // With too few rows, any column is a sum of the others.
    for (size_t place = 0; place < window->count && basis->count + SPARE_ROWS < window->rows;
         place++) {
        if (window->deviation[place] == 0 || search->notes[window->columns[place]].is_a_sum)
            continue;
        const double left = project(basis, window, place);
        if (left < NEXT_TO_NOTHING) {
            RuleTerm terms[WINDOW];
            Rule rule = {RULE_LINEAR, window->columns[place], .terms = terms,
                         .skips_missing = window->skips_missing};
            fit_terms(&rule, basis, window, place, left);
            if ((!rule.skips_missing || does_skip_missing(rule, search->probe)) &&
                settle_tolerance(&rule, search) && any_term_is_no_accident(search, &rule)) {
                TRY(rules_add(search, rule));
                continue;
            }
        }
        if (left > SUM_ROUNDING * WINDOW) admit(basis, place, left);
    }
    return OK;
}

static bool has_missing(const RuleSearch *search, Range columns) {
    for (size_t i = columns.first; i < range_end(columns); i++)
        if (column_is_number(&search->columns[i]) && search->columns[i].missing_share > 0)
            return true;
    return false;
}

Status find_linear_rules(const RuleSearch *search) {
    SCOPED_POOL(scratch);
    const Range all = {0, search->all.width};
    Window *window;
    Basis *basis;
    TRY(POOL_ALLOC(&scratch, &window, 1));
    TRY(POOL_ALLOC(&scratch, &basis, 1));
    for (size_t first = 0; first == 0 || first + WINDOW / 2 < all.count; first += WINDOW / 2) {
        const Range columns = range_overlap(all, (Range){first, WINDOW});
        // Spreadsheets add up an empty cell as 0. A sum that holds then says more, so it goes
        // first.
        if (has_missing(search, columns)) {
            window->skips_missing = true;
            load_window(window, search, columns);
            TRY(search_window(search, window, basis));
        }
        window->skips_missing = false;
        load_window(window, search, columns);
        TRY(search_window(search, window, basis));
    }
    return OK;
}
