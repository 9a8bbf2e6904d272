#pragma once

#include <criterion/criterion.h>
#include <string.h>

#include "base/status.h"

#define ASSERT_OK(call) cr_assert((call) == OK, "%s", status_message())

#define ASSERT_FAILS_WITH(call, words)                                                             \
    do {                                                                                           \
        cr_assert((call) != OK);                                                                   \
        cr_assert(strstr(status_message(), words), "the message was: %s", status_message());       \
    } while (0)
