#include "data/values/cell_signs.h"

#include "base/numbers.h"
#include "data/values/cell_scan.h"

typedef struct {
    const char *typed, *bare, *before_blank, *after_blank;
} Sign;

#define TYPED_AS(typed, text)                                                                      \
    { typed, text, text " ", " " text }
#define SIGN(text) TYPED_AS(text, text)

// clang-format off
static const Sign currencies[] = {
    SIGN("$"), SIGN("€"), SIGN("£"), SIGN("¥"), SIGN("￥"), SIGN("₹"), SIGN("₩"),
    SIGN("₽"), SIGN("₺"), SIGN("₪"), SIGN("₫"), SIGN("฿"), SIGN("₱"), SIGN("₦"),
    SIGN("₴"), SIGN("₡"), SIGN("₲"), SIGN("₸"), SIGN("₵"), SIGN("৳"), SIGN("¢"),
    SIGN("円"), SIGN("元"), SIGN("원"), SIGN("R$"), SIGN("US$"), SIGN("A$"), SIGN("AU$"),
    SIGN("C$"), SIGN("CA$"), SIGN("NZ$"), SIGN("HK$"), SIGN("S$"), SIGN("NT$"), SIGN("MX$"),
    SIGN("kr"), SIGN("kr."), SIGN("Rs"), SIGN("Rs."), SIGN("Rp"), SIGN("RM"), SIGN("Fr."),
    SIGN("zł"), SIGN("Kč"), SIGN("Ft"), SIGN("lei"), SIGN("руб."), SIGN("грн"), SIGN("TL"),
    SIGN("USD"), SIGN("EUR"), SIGN("GBP"), SIGN("JPY"), SIGN("CNY"), SIGN("RMB"), SIGN("INR"),
    SIGN("CHF"), SIGN("CAD"), SIGN("AUD"), SIGN("NZD"), SIGN("SEK"), SIGN("NOK"), SIGN("DKK"),
    SIGN("PLN"), SIGN("CZK"), SIGN("HUF"), SIGN("RON"), SIGN("RUB"), SIGN("TRY"), SIGN("BRL"),
    SIGN("MXN"), SIGN("ZAR"), SIGN("KRW"), SIGN("SGD"), SIGN("HKD"), SIGN("IDR"), SIGN("AED"),
    SIGN("SAR"), SIGN("ILS"), SIGN("NGN"), SIGN("KES"), SIGN("PKR"),
    TYPED_AS("\x80", "€"), TYPED_AS("\xA3", "£"), TYPED_AS("\xA5", "¥"), // in Windows-1252
};

static const Sign units[] = {
    SIGN("%"), SIGN("‰"), SIGN("°"), SIGN("°C"), SIGN("°F"), SIGN("mg"),
    SIGN("g"), SIGN("kg"), SIGN("t"), SIGN("lb"), SIGN("lbs"), SIGN("oz"),
    SIGN("mm"), SIGN("cm"), SIGN("m"), SIGN("km"), SIGN("in"), SIGN("ft"),
    SIGN("mi"), SIGN("ml"), SIGN("mL"), SIGN("l"), SIGN("L"), SIGN("m²"),
    SIGN("m2"), SIGN("sqft"), SIGN("km/h"), SIGN("mph"), SIGN("kW"), SIGN("kWh"),
    SIGN("W"), SIGN("V"), SIGN("hp"), SIGN("cc"), SIGN("Hz"), SIGN("kHz"),
    SIGN("MHz"), SIGN("GHz"), SIGN("dB"), SIGN("kB"), SIGN("KB"), SIGN("MB"),
    SIGN("GB"), SIGN("TB"), SIGN("kcal"), SIGN("bpm"), SIGN("mmHg"), SIGN("ppm"),
    SIGN("ms"), SIGN("s"), SIGN("sec"), SIGN("min"), SIGN("h"), SIGN("days"),
    SIGN("months"), SIGN("years"),
    TYPED_AS("day", "days"), TYPED_AS("month", "months"), TYPED_AS("year", "years"),
    TYPED_AS("\xB0", "°"), TYPED_AS("\xB0" "C", "°C"), TYPED_AS("\xB0" "F", "°F"),
};
// clang-format on

static const char *const blanks[] = {" ", "\u00A0", "\u202F", "\xA0", NULL};

// The longer of `found` and the signs that the text starts with.
static const Sign *find_sign(const Sign *found, const char *text, const Sign *signs, size_t count) {
    for (const Sign *sign = signs; sign < signs + count; sign++) {
        if (*text != *sign->typed || strncmp(text, sign->typed, strlen(sign->typed)) != 0) continue;
        if (!found || strlen(sign->typed) > strlen(found->typed)) found = sign;
    }
    return found;
}

const char *take_prefix(const char **text) {
    const Sign *sign = find_sign(NULL, *text, currencies, COUNT_OF(currencies));
    if (!sign) return NULL;
    const char *after = *text + strlen(sign->typed);
    const bool has_blank = take_word(&after, blanks);
    // RM1042 is more likely a code than an amount.
    if (!has_blank && is_letter(after[-1]) && !strpbrk(after, ".,")) return NULL;
    *text = after;
    return has_blank ? sign->before_blank : sign->bare;
}

const char *take_suffix(const char **text) {
    const char *at = *text;
    const bool has_blank = take_word(&at, blanks);
    const Sign *currency = find_sign(NULL, at, currencies, COUNT_OF(currencies));
    const Sign *sign = find_sign(currency, at, units, COUNT_OF(units));
    if (!sign) return NULL;
    *text = at + strlen(sign->typed);
    return has_blank ? sign->after_blank : sign->bare;
}

bool sign_is_worded(const char *sign) {
    for (; sign && *sign; sign++)
        if (is_letter(*sign)) return true;
    return false;
}

bool signs_agree(const char *a, const char *b) {
    if (a == b || !a || !b) return a == b;
    a += strspn(a, " ");
    b += strspn(b, " ");
    const size_t length = strcspn(a, " ");
    return length == strcspn(b, " ") && strncmp(a, b, length) == 0;
}
