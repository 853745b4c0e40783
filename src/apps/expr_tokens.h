/* The words of an expression, and errors that point at one. */
#ifndef APPS_EXPR_TOKENS_H
#define APPS_EXPR_TOKENS_H

#include <phorus/phorus.h>

typedef struct {
    const char *text;
    ph_image error; /* the first, or no image */
} Formula;

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_INTEGER, TOKEN_REAL, TOKEN_SYMBOL } TokenKind;

typedef struct {
    TokenKind kind;
    const char *start;
    int length;
    const char *symbol; /* in ASCII, however it was written */
    uint64_t integer;
    double real;
} Token;

/* Reads the first token at or after `from`. */
bool token_read(Formula *formula, const char *from, Token *token);

/* Whether it is that name or symbol. */
bool token_is(const Token *token, const char *text);

/* How many of the first characters make a name. */
size_t name_length(const char *text);

/* Sets the formula's error, and returns false. */
bool refuse_at(Formula *formula, const Token *token, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
