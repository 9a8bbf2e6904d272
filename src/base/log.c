#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

static void (*current_sink)(const char *label, const char *text);

void log_set_sink(void (*sink)(const char *label, const char *text)) {
    current_sink = sink;
}

static void emit(const char *label, const char *format, va_list arguments) {
    if (!current_sink) return;
    char text[STATUS_MESSAGE_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    current_sink(label, text);
}

void log_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    emit("note", format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    emit("warning", format, arguments);
    va_end(arguments);
}
