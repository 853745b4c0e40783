/* Settings and options that take one of a few words. */
#ifndef CORE_CHOICE_H
#define CORE_CHOICE_H

#include <stdbool.h>

/* Finds the position of `word`, in any case, in a list such as "a, b, c" or "a|b|c". */
bool choice_find(const char *choices, const char *word, int *position);

#endif
