#include "core/choice.h"

#include <string.h>
#include <strings.h>

bool choice_find(const char *choices, const char *word, int *position)
{
    static const char separators[] = ", |";
    for (int i = 0; *choices; i++) {
        size_t length = strcspn(choices, separators);
        if (length == strlen(word) && strncasecmp(choices, word, length) == 0) {
            *position = i;
            return true;
        }
        choices += length + strspn(choices + length, separators);
    }
    return false;
}
