/* Type-generic math functions for operators, like <tgmath.h>, with the same meaning on both back
 * ends: a function works in float if all its arguments are floats, and otherwise in double. Only
 * programs with an operator in C source include this file. */
#pragma once
#include "device/prelude.h"

#ifdef __cplusplus
template <class... Arguments> struct sw_real { using type = double; };
template <> struct sw_real<float> { using type = float; };
template <class... Rest> struct sw_real<float, float, Rest...> : sw_real<float, Rest...> {};

template <class... Arguments>
typename sw_real<Arguments...>::type sw_common_real(Arguments... arguments);
#define SW_AS_REAL(x, ...) static_cast<decltype(sw_common_real(__VA_ARGS__))>(x)
#define SW_MATH1(name, x) (name)(SW_AS_REAL(x, x))
#define SW_MATH2(name, x, y) (name)(SW_AS_REAL(x, x, y), SW_AS_REAL(y, x, y))
#define fma(x, y, z) (fma)(SW_AS_REAL(x, x, y, z), SW_AS_REAL(y, x, y, z), SW_AS_REAL(z, x, y, z))

template <class A, class B> SW_FUNCTION auto sw_min(A a, B b) { return b < a ? b : a; }
template <class A, class B> SW_FUNCTION auto sw_max(A a, B b) { return b > a ? b : a; }
template <class A> SW_FUNCTION auto sw_abs(A a) { return a <= 0 ? 0 - a : a; }
#define min(a, b) sw_min(a, b)
#define max(a, b) sw_max(a, b)
#define abs(a) sw_abs(a)

#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#endif
#else
#include <math.h>
#define SW_LIKE(x) _Generic((x), float : 0.0f, default : 0.0)
#define SW_PICK_MATH(name, like) _Generic((like), float : name##f, default : (name))
#define SW_MATH1(name, x) SW_PICK_MATH(name, x)(x)
#define SW_MATH2(name, x, y) SW_PICK_MATH(name, SW_LIKE(x) + SW_LIKE(y))(x, y)
#define fma(x, y, z) SW_PICK_MATH(fma, SW_LIKE(x) + SW_LIKE(y) + SW_LIKE(z))(x, y, z)

/* min, max and abs evaluate each argument once, into a temporary. __COUNTER__ makes the
 * temporaries' names unique, so that uses can nest. */
#define SW_JOIN(a, b) a##b
#define SW_PICK_AS(x, y, a, b, order)                                                              \
    ({                                                                                             \
        __auto_type x = (a);                                                                       \
        __auto_type y = (b);                                                                       \
        y order x ? y : x;                                                                         \
    })
#define SW_ABS_AS(x, a)                                                                            \
    ({                                                                                             \
        __auto_type x = (a);                                                                       \
        x <= 0 ? 0 - x : x;                                                                        \
    })
#define SW_PICK(n, a, b, order) SW_PICK_AS(SW_JOIN(sw_x, n), SW_JOIN(sw_y, n), a, b, order)
#define SW_ABS(n, a) SW_ABS_AS(SW_JOIN(sw_x, n), a)
#define min(a, b) SW_PICK(__COUNTER__, a, b, <)
#define max(a, b) SW_PICK(__COUNTER__, a, b, >)
#define abs(a) SW_ABS(__COUNTER__, a)
#endif

#define acos(x) SW_MATH1(acos, x)
#define acosh(x) SW_MATH1(acosh, x)
#define asin(x) SW_MATH1(asin, x)
#define asinh(x) SW_MATH1(asinh, x)
#define atan(x) SW_MATH1(atan, x)
#define atanh(x) SW_MATH1(atanh, x)
#define cbrt(x) SW_MATH1(cbrt, x)
#define ceil(x) SW_MATH1(ceil, x)
#define cos(x) SW_MATH1(cos, x)
#define cosh(x) SW_MATH1(cosh, x)
#define erf(x) SW_MATH1(erf, x)
#define erfc(x) SW_MATH1(erfc, x)
#define exp(x) SW_MATH1(exp, x)
#define exp2(x) SW_MATH1(exp2, x)
#define expm1(x) SW_MATH1(expm1, x)
#define fabs(x) SW_MATH1(fabs, x)
#define floor(x) SW_MATH1(floor, x)
#define lgamma(x) SW_MATH1(lgamma, x)
#define log(x) SW_MATH1(log, x)
#define log10(x) SW_MATH1(log10, x)
#define log1p(x) SW_MATH1(log1p, x)
#define log2(x) SW_MATH1(log2, x)
#define rint(x) SW_MATH1(rint, x)
#define round(x) SW_MATH1(round, x)
#define sin(x) SW_MATH1(sin, x)
#define sinh(x) SW_MATH1(sinh, x)
#define sqrt(x) SW_MATH1(sqrt, x)
#define tan(x) SW_MATH1(tan, x)
#define tanh(x) SW_MATH1(tanh, x)
#define tgamma(x) SW_MATH1(tgamma, x)
#define trunc(x) SW_MATH1(trunc, x)
#define atan2(y, x) SW_MATH2(atan2, y, x)
#define copysign(x, y) SW_MATH2(copysign, x, y)
#define fmax(x, y) SW_MATH2(fmax, x, y)
#define fmin(x, y) SW_MATH2(fmin, x, y)
#define fmod(x, y) SW_MATH2(fmod, x, y)
#define hypot(x, y) SW_MATH2(hypot, x, y)
#define nextafter(x, y) SW_MATH2(nextafter, x, y)
#define pow(x, y) SW_MATH2(pow, x, y)
#define remainder(x, y) SW_MATH2(remainder, x, y)
