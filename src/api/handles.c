#include "api/handles.h"

/* Slot 0 is never used, so 0 ends a list. */
typedef struct Scope {
    uint64_t id;
    uint32_t first;
    struct Scope *outer;
} Scope;

typedef struct {
    Value value;
    Scope *scope; /* NULL outside any */
    uint32_t previous, next, generation;
    bool live, assigned;
} Slot;

static ARRAY(Slot) slots;
static uint32_t first_free;
static uint64_t scopes_opened;
static _Thread_local Scope *innermost;

static ph_image handle_in(Scope *scope, Value value, bool assigned)
{
    uint32_t index = first_free;
    if (index) {
        first_free = slots.items[index].next;
    } else {
        do
            ARRAY_PUSH(slots, (Slot){.generation = 1});
        while (slots.count < 2);
        index = (uint32_t)slots.count - 1;
    }
    Slot *slot = &slots.items[index];
    *slot = (Slot){value, scope, 0, scope ? scope->first : 0, slot->generation, true, assigned};
    if (slot->next)
        slots.items[slot->next].previous = index;
    if (scope)
        scope->first = index;
    return (ph_image){(uint64_t)slot->generation << 32 | index};
}

ph_image handle_new(Value value)
{
    return handle_in(innermost, value, false);
}

static Slot *slot_of(ph_image handle)
{
    uint32_t index = (uint32_t)handle.id;
    Slot *slot = index < slots.count ? &slots.items[index] : NULL;
    return slot && slot->live && slot->generation == handle.id >> 32 ? slot : NULL;
}

Value *handle_value(ph_image handle)
{
    Slot *slot = slot_of(handle);
    return slot ? &slot->value : NULL;
}

static void free_slot(uint32_t index)
{
    Slot *slot = &slots.items[index];
    if (slot->previous)
        slots.items[slot->previous].next = slot->next;
    else if (slot->scope)
        slot->scope->first = slot->next;
    if (slot->next)
        slots.items[slot->next].previous = slot->previous;
    value_release(slot->value);
    *slot = (Slot){.generation = slot->generation + 1, .next = first_free};
    if (slot->generation) /* a slot whose generations have run out is retired */
        first_free = index;
}

void handle_free(ph_image handle)
{
    if (slot_of(handle))
        free_slot((uint32_t)handle.id);
}

void handles_free_all(void)
{
    for (int64_t index = slots.count - 1; index > 0; index--)
        if (slots.items[index].live)
            free_slot((uint32_t)index);
}

void handle_assign(ph_image *variable, Value value)
{
    const Slot *old = slot_of(*variable);
    Scope *scope = old ? old->scope : innermost;
    if (old && old->assigned)
        handle_free(*variable);
    *variable = handle_in(scope, value, true);
}

ph_scope scope_open(void)
{
    Scope *scope = NEW(Scope, 1);
    *scope = (Scope){.id = ++scopes_opened, .outer = innermost};
    innermost = scope;
    return (ph_scope){scope->id};
}

bool scope_close(ph_scope scope)
{
    const Scope *found = innermost;
    while (found && found->id != scope.id)
        found = found->outer;
    if (!found && scope.id)
        return false;
    while (innermost && innermost->id >= scope.id) {
        Scope *closing = innermost;
        while (closing->first)
            free_slot(closing->first);
        innermost = closing->outer;
        free(closing);
    }
    return true;
}
