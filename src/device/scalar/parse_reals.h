/* Correctly rounded parsing of ASCII text by the grammars of Python's float() and complex(). Short
 * numbers take Clinger's fast path, one exact multiplication or division. The rest take bignum long
 * division, which is slow but needs no tables. */
#pragma once
#include "device/scalar/long_numbers.h"
#include "device/scalar/string_reader.h"

/* A midpoint between two doubles has fewer significant digits than SW_MOST_DIGITS, so later digits
 * matter only in whether they are all zeros. */
enum { SW_MOST_DIGITS = 770, SW_MOST_LIMBS = 84 };

#define SW_INFINITY_BITS (0x7ffUL << 52)

/* A parsed decimal number, limbs * 10^exponent. `used` counts its limbs, and `digits` its
 * significant digits. `has_more` says that a nonzero digit past SW_MOST_DIGITS was dropped. */
typedef struct {
    uint32_t limbs[SW_MOST_LIMBS];
    int used, digits, exponent;
    bool has_more;
} sw_numeral;

SW_FUNCTION double sw_bits_double(uint64_t bits) {
    double x;
    sw_move_bytes(&x, &bits, sizeof x);
    return x;
}

/* Rounds quotient * 2^exponent to the nearest double, ties to even. The quotient has 55 or 56 bits,
 * and `has_more` is the sticky bit: the true value is slightly larger. */
SW_FUNCTION double sw_round_quotient(uint64_t quotient, int exponent, bool has_more) {
    const int excess = quotient >> 55 ? 3 : 2;
    const int dropped = -1074 - exponent > excess ? -1074 - exponent : excess;
    if (dropped > 56) return 0;
    const uint64_t half = 1UL << (dropped - 1), breaks_tie = has_more | (quotient >> dropped & 1);
    const uint64_t mantissa = (quotient + half - 1 + breaks_tie) >> dropped;
    const uint64_t bits = ((uint64_t)(exponent + dropped + 1074) << 52) + mantissa;
    return sw_bits_double(bits < SW_INFINITY_BITS ? bits : SW_INFINITY_BITS);
}

/* The double nearest to the numeral, whose limbs it overwrites. It splits 10^exponent into powers
 * of five and two, and finds 56 bits of the quotient by binary long division. */
SW_FUNCTION double sw_nearest_double(sw_numeral *numeral) {
    const int digits = numeral->digits, exponent = numeral->exponent;
    if (!digits || digits + exponent < -324) return 0;
    if (digits + exponent > 310) return sw_bits_double(SW_INFINITY_BITS);
    uint32_t *rest = numeral->limbs, unit[SW_MOST_LIMBS];
    if (digits <= 15 && exponent >= -19 && exponent <= 19) {
        /* The fast path: both operands are exact doubles, so the result is rounded only once. */
        const double whole = (double)((uint64_t)rest[1] << 32 | rest[0]);
        const double scale = (double)sw_power_of_ten(exponent < 0 ? -exponent : exponent);
        return exponent < 0 ? whole / scale : whole * scale;
    }
    const int above = (digits + (exponent > 0 ? exponent : 0)) * 10 / 3, below = -exponent * 7 / 3;
    const int n = (above > below ? above : below) / 32 + 2;
    for (int i = numeral->used; i < n; i++) rest[i] = 0;
    sw_long_set(unit, n, 1);
    sw_long_scale(rest, n, 5, exponent);
    sw_long_scale(unit, n, 5, -exponent);
    const int lead = sw_long_bits(rest, n) - sw_long_bits(unit, n);
    sw_long_scale(rest, n, 2, -lead);
    sw_long_scale(unit, n, 2, lead);
    uint64_t quotient = 0;
    for (int bit = 0; bit < 56; bit++, sw_long_multiply(rest, n, 2, 0))
        quotient = 2 * quotient + sw_long_try_subtract(rest, unit, n);
    return sw_round_quotient(quotient, exponent + lead - 55,
                             numeral->has_more || sw_long_bits(rest, n));
}

/* Reads a digit, and skips an underscore after it if another digit follows, as in 1_000. */
SW_FUNCTION uint32_t sw_read_grouped_digit(sw_reader *reader) {
    const uint32_t digit = sw_read_digit(reader);
    if (sw_sees_digit(reader, 1)) sw_accept(reader, '_');
    return digit;
}

/* Appends the digits that come next to the numeral. `are_decimals` says that they follow the
 * point. */
SW_FUNCTION void sw_read_digits(sw_reader *reader, sw_numeral *numeral, bool are_decimals) {
    while (sw_sees_digit(reader, 0)) {
        const uint32_t digit = sw_read_grouped_digit(reader);
        numeral->exponent -= are_decimals;
        if (numeral->digits == SW_MOST_DIGITS) {
            numeral->exponent++;
            numeral->has_more |= digit != 0;
        } else if (digit || numeral->digits) {
            const uint32_t top = sw_long_multiply(numeral->limbs, numeral->used, 10, digit);
            if (top) numeral->limbs[numeral->used++] = top;
            numeral->digits++;
        }
    }
}

SW_FUNCTION int sw_read_exponent(sw_reader *reader) {
    enum { BEYOND_ANY_STRING = 1000000 };
    const bool is_negative = sw_read_sign(reader);
    int size = 0;
    reader->is_bad |= !sw_sees_digit(reader, 0);
    while (sw_sees_digit(reader, 0)) {
        size = 10 * size + (int)sw_read_grouped_digit(reader);
        if (size > BEYOND_ANY_STRING) size = BEYOND_ANY_STRING;
    }
    return is_negative ? -size : size;
}

/* Reads one signed float. A lone sign, or nothing, before a j stands for 1, as in "-j". */
SW_ROUTINE double sw_read_real(sw_reader *reader) {
    const double sign = sw_read_sign(reader) ? -1 : 1;
    if (sw_accept_letters(reader, "nan")) return sw_bits_double(SW_INFINITY_BITS | 1UL << 51);
    if (sw_accept_letters(reader, "infinity") || sw_accept_letters(reader, "inf"))
        return sign * sw_bits_double(SW_INFINITY_BITS);
    if (sw_peek(reader, 0) == 'j' || sw_peek(reader, 0) == 'J') return sign;
    reader->is_bad |= !sw_sees_digit(reader, sw_peek(reader, 0) == '.');
    sw_numeral numeral;
    sw_long_set(numeral.limbs, numeral.used = 2, 0);
    numeral.digits = numeral.exponent = 0;
    numeral.has_more = false;
    sw_read_digits(reader, &numeral, false);
    if (sw_accept(reader, '.')) sw_read_digits(reader, &numeral, true);
    if (sw_accept_letters(reader, "e")) numeral.exponent += sw_read_exponent(reader);
    return sign * sw_nearest_double(&numeral);
}

/* Parses a whole string as a float. Reports SW_NOT_A_NUMBER if it is malformed. */
SW_ROUTINE double sw_parse_real(sw_bounds bounds, const void *chars, int width, int count) {
    sw_reader reader = sw_reader_of(chars, width, count);
    sw_skip_spaces(&reader);
    const double x = sw_read_real(&reader);
    sw_finish_reading(&reader, bounds, SW_NOT_A_NUMBER);
    return x;
}

/* Parses a whole string as a complex number. Reports SW_NOT_A_NUMBER if it is malformed. */
SW_ROUTINE sw_complex128 sw_parse_complex(sw_bounds bounds, const void *chars, int width,
                                          int count) {
    sw_reader reader = sw_reader_of(chars, width, count);
    sw_skip_spaces(&reader);
    const bool is_enclosed = sw_accept(&reader, '(');
    sw_skip_spaces(&reader);
    sw_complex128 z = {sw_read_real(&reader), 0};
    if (sw_accept_letters(&reader, "j")) {
        z = sw_make(sw_complex128, 0, z.real);
    } else if (sw_peek(&reader, 0) == '+' || sw_peek(&reader, 0) == '-') {
        z.imag = sw_read_real(&reader);
        if (!sw_accept_letters(&reader, "j")) reader.is_bad = true;
    }
    sw_skip_spaces(&reader);
    if (is_enclosed && !sw_accept(&reader, ')')) reader.is_bad = true;
    sw_finish_reading(&reader, bounds, SW_NOT_A_NUMBER);
    return z;
}
