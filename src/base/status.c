#include "base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[STATUS_MESSAGE_BYTES];

// Formats into a copy, because the arguments may point at the current message.
static void record(const char *format, va_list arguments, const char *cause) {
    char text[STATUS_MESSAGE_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    if (cause) {
        strncat(text, ": ", sizeof text - 1 - strlen(text));
        strncat(text, cause, sizeof text - 1 - strlen(text));
    }
    memcpy(message, text, sizeof message);
}

void status_record(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(format, arguments, NULL);
    va_end(arguments);
}

void status_record_errno(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(format, arguments, strerror(errno));
    va_end(arguments);
}

Status status_in(Status status, const char *format, ...) {
    if (status == OK) return OK;
    va_list arguments;
    va_start(arguments, format);
    record(format, arguments, message);
    va_end(arguments);
    return status;
}

const char *status_message(void) {
    return message;
}
