/* Errors as the program sees them: shared by the images that pass them on, and remembered until read. */
#ifndef API_ERRORS_H
#define API_ERRORS_H

#include <stdbool.h>

typedef struct Error Error;

/* The caller holds the new error, which is unread. */
Error *error_new(const char *operation, const char *message);

/* Both accept NULL. */
Error *error_hold(Error *error);
void error_release(Error *error);

void error_mark_unread(Error *error);

/* Marks it as read, and returns its text, which lasts as long as the error. */
const char *error_read(Error *error);

/* Prints the unread errors, and says whether there were any. */
bool errors_report_unread(void);

#endif
