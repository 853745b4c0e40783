/* The table behind ph_image, and each thread's scopes. A handle is a slot's index and its generation. */
#ifndef API_HANDLES_H
#define API_HANDLES_H

#include "api/value.h"

#include <phorus/runtime.h>

/* Takes over the value, in this thread's current scope. */
ph_image handle_new(Value value);

/* NULL for a stale handle. The pointer lasts until the next handle is made. */
Value *handle_value(ph_image handle);
void handle_free(ph_image handle);
void handles_free_all(void);

/* See ph_assign. Takes over the value. */
void handle_assign(ph_image *variable, Value value);

ph_scope scope_open(void);

/* False if this thread has no such scope. A zero scope closes all of the thread's. */
bool scope_close(ph_scope scope);

#endif
