// Errors travel up as a Status. The message that goes with it is kept for each thread.
#pragma once

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// The values are the program's exit statuses.
typedef enum {
    OK = 0,
    FAILED = 1,
    BAD_USAGE = 2,      // a wrong command line or setting
    STOPPED_EARLY = 75, // training ended before its last step, with a checkpoint
} Status;

enum { STATUS_MESSAGE_BYTES = 2048 };

// Returns from the calling function unless `call` succeeds.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const Status try_status = (call);                                                          \
        if (try_status != OK) return try_status;                                                   \
    } while (0)

// Each records a message and gives the status to return. A message names the file, line or option,
// and the way out. It may quote status_message() to add to it.
#define FAIL(...) (status_record(__VA_ARGS__), FAILED)
#define FAIL_USAGE(...) (status_record(__VA_ARGS__), BAD_USAGE)
#define FAIL_ERRNO(...) (status_record_errno(__VA_ARGS__), FAILED) // appends the system's reason

void status_record(const char *format, ...) PRINTF_LIKE(1);
void status_record_errno(const char *format, ...) PRINTF_LIKE(1);

// Puts "<context>: " before the message of a failure, and passes `status` on.
Status status_in(Status status, const char *format, ...) PRINTF_LIKE(2);

const char *status_message(void);
