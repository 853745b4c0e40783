#include "gpu/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const LibrarySymbol *symbols, int64_t count, Fault *fault)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return FAIL(fault, "%s", dlerror());
    for (const LibrarySymbol *symbol = symbols; symbol < symbols + count; symbol++) {
        void *address = dlsym(library, symbol->name);
        if (!address)
            return FAIL(fault, "%s is too old, since it lacks %s", file, symbol->name);
        memcpy(symbol->pointer, (const void *)&address, sizeof address);
    }
    return true;
}
