#include "core/fault.h"

#include <stdarg.h>
#include <stdio.h>

void fault_set(Fault *fault, const char *format, ...)
{
    Fault fresh; /* the arguments may quote the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *fault = fresh;
}
