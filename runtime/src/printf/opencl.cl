/* All that the declarations need of their language. Another target defines the same names. */
#ifndef SW_PRINTF_WORD
#define SW_PRINTF_WORD ulong
#define SW_PRINTF_GLOBAL global
#define SW_PRINTF_FUNCTION static inline
#define SW_PRINTF_ID(axis) get_global_id(axis)
/* 64-bit atomics are an extension, so this counts in the low half of a word, and carries. */
#ifdef __ENDIAN_LITTLE__
#define SW_PRINTF_HALF(word, high) ((volatile global uint *)(word) + (high))
#else
#define SW_PRINTF_HALF(word, high) ((volatile global uint *)(word) + 1 - (high))
#endif
#define SW_PRINTF_COUNT(word) \
    if (atomic_inc(SW_PRINTF_HALF(word, 0)) == UINT_MAX) atomic_inc(SW_PRINTF_HALF(word, 1))

#define SW_PRINTF_LANE(vector, digit) vector.s##digit
#define SW_PRINTF_WORDS(lanes) ulong##lanes
/* `| 0` changes no integer, and refuses anything else. The compiler's message then names the type
   of the 0, so that name states the rule. A `char` widens to the lanes of any vector. */
typedef char sw_this_directive_takes_an_integer;
typedef char sw_percent_s_takes_the_index_of_a_string;
#define SW_PRINTF_INTEGER(x) ((ulong)((x) | (sw_this_directive_takes_an_integer)0))
/* Beside an `unsigned`, C makes any type of up to 32 bits one too. */
#define SW_PRINTF_UNSIGNED(x) ((ulong)((x) | (sw_this_directive_takes_an_integer)0 | 0u))
#define SW_PRINTF_CHARACTER(x) (SW_PRINTF_INTEGER(x) & 0xff)
#define SW_PRINTF_INTEGERS(lanes, x) \
    as_ulong##lanes(convert_long##lanes((x) | (sw_this_directive_takes_an_integer)0))
#define SW_PRINTF_STRING(x) ((ulong)((x) | (sw_percent_s_takes_the_index_of_a_string)0))
#define SW_PRINTF_POINTER(x) ((ulong)(size_t)(x))

#if defined(cl_khr_fp64) && !defined(SW_PRINTF_NO_DOUBLE)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SW_PRINTF_FLOAT double
#define SW_PRINTF_FLOATS(lanes) double##lanes
#define SW_PRINTF_TO_FLOATS(lanes, x) convert_double##lanes(x)
#define SW_PRINTF_BITS(x) as_ulong(x)
#else
#define SW_PRINTF_FLOAT float
#define SW_PRINTF_FLOATS(lanes) float##lanes
#define SW_PRINTF_TO_FLOATS(lanes, x) convert_float##lanes(x)
#define SW_PRINTF_BITS(x) sw_printf_widen(as_uint(x))

/* The bits of the double that equals a float, on a device that has no doubles. */
static inline ulong sw_printf_widen(uint bits) {
    ulong sign = (ulong)(bits >> 31) << 63;
    uint magnitude = bits & 0x7fffffff;
    if (magnitude == 0) return sign;
    if (magnitude >= 0x7f800000) return sign | 0x7ffUL << 52 | (ulong)magnitude << 29;
    /* A subnormal is shifted until its leading 1 reaches the exponent. */
    uint shift = magnitude < 0x00800000 ? clz(magnitude) - 8 : 0;
    return sign | (((ulong)magnitude << (29 + shift)) + ((ulong)(1023 - 127 - shift) << 52));
}
#endif
#endif
