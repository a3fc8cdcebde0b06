// The operations that `apply_common` leaves, one element at a time and compiled once.
#pragma once

#include "include/operation.cuh"
#include "include/special.cuh"

// What is defined on reals. A compute type comes here for whatever it has no form of its own.
OUTLINE double through_double(Operation operation, double x, double y, double z) {
    switch (operation) {
    case SQRT:
        return sqrt(x);
    case EXP:
        return exponential(x);
    case EXPM1:
        return expm1(x);
    case LOG:
        return logarithm(x);
    case LOG1P:
        return logarithm_of_one_plus(x);
    case SIGMOID: {
        double decay = exponential(-fabs(x));
        return (x >= 0 ? 1 : decay) / (1 + decay);
    }
    case TANH:
        return tanh(x);
    case ERF:
        return erf(x);
    case ERFC:
        return erfc(x);
    case SIN:
        return sin(x);
    case COS:
        return cos(x);
    case TAN:
        return tangent(x);
    case ASIN:
        return asin(x);
    case ACOS:
        return acos(x);
    case ATAN:
        return atan(x);
    case SINH:
        return sinh(x);
    case COSH:
        return cosh(x);
    case ASINH:
        return asinh(x);
    case ACOSH:
        return acosh(x);
    case ATANH:
        return atanh(x);
    case LGAMMA:
        return log_gamma(x);
    case DIGAMMA:
        return digamma(x);
    case POW:
        return real_power(x, y);
    case ATAN2:
        return atan2(x, y);
    case IGAMMA:
    case IGAMMAC:
        return incomplete_gamma(operation == IGAMMAC, x, y);
    case ZETA:
        return zeta(x, y);
    default:
        return incomplete_beta(x, y, z);
    }
}

// From the remainder that has the dividend's sign.
template <typename T>
INLINE T floor_remainder(T remainder, T divisor) {
    return remainder != 0 && is_negative(remainder) != is_negative(divisor) ? plus(remainder, divisor) : remainder;
}

// Exact but for wrapping. A negative exponent truncates to zero unless the base is 1 or -1.
template <typename T>
INLINE T integer_power(T base, T exponent) {
    if (is_negative(exponent) && base != 1 && base != T(-1)) {
        return 0;
    }
    T result = 1;
    for (u64 bits = exponent; bits != 0; bits >>= 1) {
        result = bits & 1 ? times(result, base) : result;
        base = times(base, base);
    }
    return result;
}

INLINE bool divides(Operation operation) {
    return operation >= DIV && operation <= FLOOR_MOD;
}

template <typename T>
INLINE T apply_integer(Operation operation, T x, T y, T z) {
    if (divides(operation)) {
        T quotient = divided(x, y);
        T remainder = minus(x, times(quotient, y));
        T floored = floor_remainder(remainder, y);
        if (operation == REM || operation == FLOOR_MOD) {
            return operation == REM ? remainder : floored;
        }
        return minus<T>(quotient, operation == FLOOR_DIV && floored != remainder);
    }
    switch (operation) {
    case NEG:
        return minus<T>(0, x);
    case ABS:
        return is_negative(x) ? minus<T>(0, x) : x;
    case SIGN:
        return is_negative(x) ? T(-1) : T(x != 0);
    case FLOOR:
    case CEIL:
    case TRUNC:
    case ROUND:
    case RINT:
        return x;
    case POW:
        return integer_power(x, y);
    case SHIFT_RIGHT:
        return x >> (y & 63);
    case MUL_ADD:
        return plus(times(x, y), z);
    default:
        return convert<T>(through_double(operation, x, y, z));
    }
}

template <typename T>
INLINE T apply_float(Operation operation, T x, T y, T z) {
    if constexpr (FORMAT_OF<T> == F32) {
        // Most GPUs are many times slower in double precision.
        switch (operation) {
        case EXPM1:
            return expm1f(x);
        case LOG1P:
            return log1pf(x);
        case ERF:
            return erff(x);
        case SIN:
            return sinf(x);
        case COS:
            return cosf(x);
        case POW:
            // CUDA's `powf` can be more than one unit in the last place off.
            return y == 2 ? x * x : float(real_power(x, y));
        default:
            break;
        }
    }
    switch (operation) {
    case SIGN:
        return x > 0 ? 1 : x < 0 ? -1 : x;
    case FLOOR:
        return floor(x);
    case CEIL:
        return ceil(x);
    case TRUNC:
        return trunc(x);
    case ROUND:
        return round(x);
    case RINT:
        return rint(x);
    case REM:
    case FLOOR_MOD: {
        T remainder = fmod(x, y);
        return operation == REM ? remainder : floor_remainder(remainder, y);
    }
    case FLOOR_DIV:
        return floor(x / y);
    case SHIFT_RIGHT:
        return convert<i64>(x) >> (convert<i64>(y) & 63);
    default:
        return through_double(operation, x, y, z);
    }
}

template <typename T>
OUTLINE T apply_rare(Operation operation, T x, T y, T z) {
    switch (operation) {
    case COUNT_ONES:
        return __popcll(convert<i64>(x));
    case BIT_AND:
        return convert<i64>(x) & convert<i64>(y);
    case BIT_OR:
        return convert<i64>(x) | convert<i64>(y);
    case BIT_XOR:
        return convert<i64>(x) ^ convert<i64>(y);
    case SHIFT_LEFT:
        return i64(u64(convert<i64>(x)) << (convert<i64>(y) & 63));
    default:
        if constexpr (IS_FLOAT<T>) {
            return apply_float(operation, x, y, z);
        } else {
            return apply_integer(operation, x, y, z);
        }
    }
}
