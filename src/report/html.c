#include "report/html.h"

#include <math.h>
#include <string.h>

#include "plot/picture.h"

static const char STYLE[] =
    "body{font:15px/1.5 system-ui,Helvetica,Arial,sans-serif;color:#1b2430;background:#fff;"
    "max-width:1040px;margin:40px auto;padding:0 24px;overflow-wrap:anywhere}\n"
    "h1{font-size:28px;margin:0}\n"
    "h1~h1{margin-top:72px}\n"
    "h2{font-size:18px;margin:36px 0 10px;padding-bottom:4px;border-bottom:1px solid #dde2e8}\n"
    ".note,figcaption,footer{color:#5c6672;font-size:13.5px}\n"
    ".lead{color:#5c6672;margin:2px 0 18px}\n"
    "footer{margin-top:48px}\n"
    ".cards{display:flex;flex-wrap:wrap;gap:12px}\n"
    ".cards div{flex:1 0 150px;background:#f4f6f8;border-radius:8px;padding:10px 14px}\n"
    ".cards b{display:block;font-size:22px;font-weight:600}\n"
    ".fault,.unsure,.sound{padding:8px 14px;margin:10px 0;border-left:4px solid}\n"
    ".fault{border-color:#e66100;background:#fdf2e9}\n"
    ".unsure{border-color:#7b8490;background:#f4f6f8}\n"
    "ul{margin:6px 0;padding-left:20px}\n"
    ".sound{border-color:#009e73;background:#eaf7f2}\n"
    ".charts{display:flex;flex-wrap:wrap;gap:12px 16px}\n"
    ".charts>svg,.stack>svg{max-width:100%;height:auto;break-inside:avoid}\n"
    ".stack>svg{display:block}\n"
    ".pictures{display:grid;grid-template-columns:repeat(3,1fr);gap:14px}\n"
    ".pictures.two{grid-template-columns:1fr 1fr}\n"
    "figure{margin:0}\n"
    "img{width:100%;display:block;border:1px solid #dde2e8;box-sizing:border-box}\n"
    "table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:4px 22px 4px 0;text-align:left;border-bottom:1px solid #edf0f3}\n"
    "th{font-weight:600}\n"
    ".number{text-align:right;white-space:nowrap}\n"
    ".settings{columns:3 240px;column-gap:36px;font-size:13.5px}\n"
    ".settings div{display:flex;justify-content:space-between;gap:16px;break-inside:avoid;"
    "border-bottom:1px solid #edf0f3}\n"
    ".settings .note{white-space:nowrap}\n"
    "pre{font-size:12.5px;white-space:pre-wrap;background:#f4f6f8;padding:10px 14px;"
    "border-radius:8px}\n";

void html_open(FILE *out, const char *title) {
    fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content='width=device-width,initial-scale=1'>\n",
          out);
    html_element(out, "title", title);
    fprintf(out, "<style>\n%s</style>\n<body>\n", STYLE);
}

void html_close(FILE *out) {
    fputs("<footer>Made by wgan_dist " WGAN_VERSION "</footer>\n</body>\n</html>\n", out);
}

void html_element(FILE *out, const char *tag, const char *text) {
    fprintf(out, "<%s>", tag);
    markup_text(out, text);
    fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void html_number_cell(FILE *out, const char *tag, double value) {
    char text[32];
    if (isnan(value))
        snprintf(text, sizeof text, "–");
    else if (isinf(value))
        snprintf(text, sizeof text, "∞");
    else if (value == 0 || (fabs(value) >= 99.5 && fabs(value) < 1e6)) // no point, no exponent
        snprintf(text, sizeof text, "%.0f", value);
    else
        snprintf(text, sizeof text, "%#.3g", value);
    html_element(out, tag, text);
}

static void write_base64(FILE *out, FILE *in) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t count = 3; count == 3;) {
        unsigned char bytes[3] = {0};
        count = fread(bytes, 1, 3, in);
        const int bits = bytes[0] << 16 | bytes[1] << 8 | bytes[2];
        for (size_t i = 0; count && i < 4; i++)
            fputc(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=', out);
    }
}

static void write_figure(FILE *out, FILE *png, const char *caption) {
    fputs("<figure><img alt='", out);
    markup_text(out, caption);
    fputs("' src='data:image/png;base64,", out);
    write_base64(out, png);
    fputs("'>", out);
    html_element(out, "figcaption", caption);
    fputs("</figure>\n", out);
}

void html_picture(FILE *out, const char *path, const char *caption) {
    FILE *png = fopen(path, "rbe");
    if (!png) return;
    write_figure(out, png, caption);
    fclose(png);
}

Status html_grid(FILE *out, const Codec *codec, const float *samples, size_t count,
                 const char *caption) {
    FILE *png = tmpfile();
    if (!png) return FAIL_ERRNO("cannot make a temporary file for a picture");
    const Status status = picture_put(png, codec, samples, NULL, count);
    rewind(png);
    if (status == OK) write_figure(out, png, caption);
    fclose(png);
    return status;
}
