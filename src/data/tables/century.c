// The years of a column lie together, so the widest gap among them is where the hundred years wrap.
#include "data/tables/century.h"

#include <string.h>
#include <time.h>

#include "base/numbers.h"
#include "data/values/names.h"

enum {
    YEARS = 100,
    MOST_YEARS_AHEAD = 30, // of today, as for the end of a loan
    LEAST_GAP = 3,         // with none as wide, the years fill the century up to today
};

static bool has_year(const uint64_t years[2], int year) {
    return years[year % YEARS / 64] >> year % YEARS % 64 & 1;
}

static bool names_births(const char *header) {
    static const char *const stems[] = {"birth", "born",  "dob ",  "bday", "geb", "naiss",
                                        "nacim", "nasci", "urodz", "рожд", "出生"};
    const Words words = names_to_words(header);
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (strstr(words.text, stems[i])) return true;
    return false;
}

static int this_year(void) {
    const time_t now = time(NULL);
    struct tm parts = {0};
    gmtime_r(&now, &parts);
    return parts.tm_year + 1900;
}

int century_first_year(const uint64_t years[2], const char *header) {
    const int now = this_year(), latest = names_births(header) ? now : now + MOST_YEARS_AHEAD;
    int last = now, widest = LEAST_GAP - 1;
    for (int year = latest; year > latest - YEARS; year--) {
        int gap = 0;
        while (has_year(years, year) && !has_year(years, year + gap + 1))
            gap++;
        if (gap <= widest) continue;
        last = year;
        widest = gap;
    }
    // Later data for the same model may reach into the gap from both sides.
    const int spare = widest < LEAST_GAP ? 0 : widest / 2;
    return (last + spare < latest ? last + spare : latest) - YEARS + 1;
}

bool centuries_agree(const uint64_t years[2], int first, int other) {
    for (int year = first; year < first + YEARS; year++)
        if (has_year(years, year) && (year < other || year >= other + YEARS)) return false;
    return true;
}
