#include "api/call.h"

#include "lazy/evaluate.h"
#include "lazy/runtime.h"

#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Fault call_fault;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *call_name;
static Error *call_error;
static Error *startup_error;
static Metadata call_metadata;

static _Thread_local struct {
    Error *latest, *being_read;
    bool known, in_call;
} thread;

void call_forget_thread(void)
{
    scope_close((ph_scope){0});
    error_release(thread.latest);
    thread.latest = NULL;
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    call_forget_thread();
    error_release(thread.being_read);
    thread.being_read = NULL;
    pthread_mutex_unlock(&lock);
}

void call_begin_always(const char *name)
{
    static pthread_key_t exit_key;
    static bool has_key;
    pthread_mutex_lock(&lock);
    call_name = name;
    thread.in_call = true;
    if (thread.known)
        return;
    has_key = has_key || pthread_key_create(&exit_key, on_thread_exit) == 0;
    thread.known = has_key && pthread_setspecific(exit_key, &thread) == 0;
}

bool call_is_on_this_thread(void)
{
    return thread.in_call;
}

bool call_is_stuck(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    return pthread_mutex_timedlock(&lock, &deadline) != 0 || pthread_mutex_unlock(&lock) != 0;
}

bool call_begin(const char *name)
{
    call_begin_always(name);
    if (runtime.backend)
        return true;
    call_error = error_hold(startup_error);
    call_refuse("phorus is not running: call ph_init first");
    call_set_startup_error(true);
    return false;
}

void call_set_startup_error(bool from_this_call)
{
    error_release(startup_error);
    startup_error = from_this_call ? error_hold(call_error) : NULL;
}

Value *call_operand(ph_image image)
{
    Value *value = handle_value(image);
    if (call_error && value && value->error && value->error != call_error)
        error_read(value->error); /* only the first cause goes on, so nobody could read this one */
    if (call_error)
        return NULL;
    if (!value)
        call_refuse(image.id ? "stale image handle: it was freed, or its scope has ended"
                             : "the image handle is empty: no image was assigned to it");
    else
        call_error = error_hold(value->error);
    return call_error ? NULL : value;
}

bool call_has_failed(void)
{
    return call_error != NULL;
}

void call_refuse(const char *format, ...)
{
    if (call_error)
        return;
    Fault fault;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault.message, sizeof fault.message, format, arguments);
    va_end(arguments);
    call_error = error_new(call_name, fault.message);
}

bool call_border(ph_border border)
{
    return call_check((unsigned)border <= PH_BORDER_CONSTANT, "%d is not a kind of border", (int)border);
}

bool call_reduction(ph_reduction reduction)
{
    return call_check((unsigned)reduction <= PH_MEDIAN, "%d is not a reduction", (int)reduction);
}

void call_release_after(Metadata metadata)
{
    call_metadata = metadata;
}

void call_end(void)
{
    nodes_release_temporaries();
    metadata_release(call_metadata);
    call_metadata = (Metadata){0};
    if (call_error) {
        error_release(thread.latest);
        thread.latest = call_error;
        call_error = NULL;
    }
    thread.in_call = false;
    pthread_mutex_unlock(&lock);
}

Value call_outcome(const Value *value)
{
    return value_share(call_error || !value ? (Value){.error = call_error} : *value);
}

void call_compute_if_due(Node *const *results, int64_t count)
{
    if (!call_error && (!runtime.settings.lazy || evaluation_is_overdue(results[0])))
        (void)call_try(evaluate(results, count, &call_fault));
}

ph_image call_result(Value value)
{
    call_compute_if_due((Node *[]){value.pixels, value.valid}, value.valid ? 2 : 1);
    ph_image handle = handle_new(call_outcome(&value));
    call_end();
    return handle;
}

ph_image call_failure(void)
{
    ph_image handle = handle_new(call_outcome(NULL));
    call_end();
    return handle;
}

int call_status(void)
{
    /* Even if its cause has been read before: that a result was lost to it is news. */
    bool failed = call_error != NULL;
    if (failed)
        error_mark_unread(call_error);
    call_end();
    return failed;
}

double call_number(double value)
{
    return call_status() ? NAN : value;
}

const char *call_read_error(void)
{
    Error *error = call_error ? call_error : thread.latest;
    error_hold(error);
    error_release(thread.being_read);
    thread.being_read = error;
    if (error == thread.latest) {
        error_release(thread.latest);
        thread.latest = NULL;
    }
    if (error == call_error) {
        error_release(call_error);
        call_error = NULL;
    }
    return error ? error_read(error) : NULL;
}
