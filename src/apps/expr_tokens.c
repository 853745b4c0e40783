#include "expr_tokens.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* With those that come from documents and web pages: fixed widths, no break, no width, and the BOM. */
static const char *const spaces[] = {" ",      "\t",     "\n",     "\r",     "\f",     "\v",
                                     "\u00a0", "\u2002", "\u2003", "\u2007", "\u2009", "\u200a",
                                     "\u200b", "\u2028", "\u202f", "\u3000", "\ufeff", NULL};

/* Longer ones first. */
static const char *const symbols[] = {"**", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+",
                                      "-",  "*",  "/",  "%",  "<",  ">",  "&",  "|",  "^",  "!",
                                      "~",  "?",  ":",  "(",  ")",  "[",  "]",  ",",  NULL};

static const char *const typeset[] = {"\u2212", "\u2013", "\u2010", "\u2011", "\u00d7",
                                      "\u00f7", "\u2264", "\u2265", "\u2260", NULL};
static const char *const typeset_as[] = {"-", "-", "-", "-", "*", "/", "<=", ">=", "!="};

/* The position of the first entry that `text` starts with, or -1. */
static int find_prefix(const char *const *list, const char *text)
{
    for (int i = 0; list[i]; i++)
        if (strncmp(text, list[i], strlen(list[i])) == 0)
            return i;
    return -1;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

bool refuse_at(Formula *formula, const Token *token, const char *format, ...)
{
    enum { EXCERPT = 20 };
    const char *text = formula->text;
    long line = 1;
    long column = 1;
    for (text += strncmp(text, "\ufeff", 3) == 0 ? 3 : 0; text < token->start; text++) {
        bool ends_line = *text == '\n' || (*text == '\r' && text[1] != '\n');
        line += ends_line;
        column = ends_line ? 1 : column + !continues_character(*text);
    }
    char place[128];
    int used = line > 1 ? snprintf(place, sizeof place, "line %ld, ", line) : 0;
    size_t rest = strcspn(text, "\r\n");
    int shown = rest > EXCERPT ? EXCERPT : (int)rest;
    while (shown > 0 && continues_character(text[shown]))
        shown--;
    snprintf(place + used, sizeof place - (size_t)used,
             rest ? "column %ld, at \"%.*s%s\"" : "column %ld, at the end", column, shown, text,
             rest > EXCERPT ? "..." : "");
    char message[800];
    va_list details;
    va_start(details, format);
    vsnprintf(message, sizeof message, format, details);
    va_end(details);
    formula->error = ph_fail("ph_expr", "%s: %s", place, message);
    return false;
}

size_t name_length(const char *text)
{
    return strspn(text, DIGITS) ? 0 : strspn(text, LETTERS DIGITS);
}

bool token_is(const Token *token, const char *text)
{
    if (token->kind == TOKEN_SYMBOL)
        return strcmp(token->symbol, text) == 0;
    return token->kind == TOKEN_NAME && strncmp(token->start, text, (size_t)token->length) == 0 &&
           !text[token->length];
}

/* The point is a full stop, whatever the program's locale. */
static double read_real(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t usual = uselocale(plain);
    double value = strtod(text, end);
    uselocale(usual);
    if (plain)
        freelocale(plain);
    return value;
}

static bool read_number(Formula *formula, Token *token)
{
    const char *text = token->start;
    bool hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    bool binary = text[0] == '0' && (text[1] == 'b' || text[1] == 'B') && strspn(text + 2, "01");
    char *end = NULL;
    errno = 0;
    token->integer = strtoull(binary ? text + 2 : text, &end, binary ? 2 : hexadecimal ? 16 : 10);
    bool too_large = errno != 0;
    token->kind = TOKEN_INTEGER;
    if (!hexadecimal && !binary && (too_large || (*end && strchr(".eE", *end)))) {
        token->kind = TOKEN_REAL;
        token->real = read_real(text, &end);
        too_large = isinf(token->real);
    }
    size_t stray = strspn(end, LETTERS DIGITS ".");
    token->length = (int)(end + stray - text);
    if (stray)
        return refuse_at(formula, token, "%.*s is not a number%s", token->length, text,
                         name_length(end) == stray ? "; for a product, write *" : "");
    return !too_large || refuse_at(formula, token, "the number is too large");
}

static bool refuse_character(Formula *formula, Token *token)
{
    const char *text = token->start;
    unsigned char first = (unsigned char)*text;
    int length = 1;
    while (first >= 0xc0 && length < 4 && continues_character(text[length]))
        length++;
    if (first == '=')
        return refuse_at(formula, token, "there is no assignment; to compare, write ==, <= or >=");
    if (first < ' ' || (first >= 0x7f && length == 1))
        return refuse_at(formula, token, "byte 0x%02x is not printable UTF-8", first);
    return refuse_at(formula, token, "the character %.*s has no meaning here", length, text);
}

bool token_read(Formula *formula, const char *from, Token *token)
{
    for (int space = 0; (space = find_prefix(spaces, from)) >= 0;)
        from += strlen(spaces[space]);
    *token = (Token){.kind = *from ? TOKEN_NAME : TOKEN_END, .start = from, .length = (int)name_length(from)};
    if (token->length || !*from)
        return true;
    if (strspn(from + (*from == '.'), DIGITS))
        return read_number(formula, token);
    int plain = find_prefix(symbols, from);
    int fancy = find_prefix(typeset, from);
    if (plain < 0 && fancy < 0)
        return refuse_character(formula, token);
    token->kind = TOKEN_SYMBOL;
    token->symbol = plain >= 0 ? symbols[plain] : typeset_as[fancy];
    token->length = (int)strlen(plain >= 0 ? symbols[plain] : typeset[fancy]);
    return true;
}
