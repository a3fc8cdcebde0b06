// The operations of a program, and loops for the common ones.
#pragma once

#include "include/array.cuh"

// After the first three come nd4j_core's Unary, Binary and Ternary, each in its own order.
enum Operation : u16 {
    LOAD,
    STORE,
    MOVE,
    NEG,
    ABS,
    SIGN,
    FLOOR,
    CEIL,
    TRUNC,
    ROUND,
    RINT,
    SQRT,
    EXP,
    EXPM1,
    LOG,
    LOG1P,
    SIGMOID,
    TANH,
    ERF,
    ERFC,
    SIN,
    COS,
    TAN,
    ASIN,
    ACOS,
    ATAN,
    SINH,
    COSH,
    ASINH,
    ACOSH,
    ATANH,
    LGAMMA,
    DIGAMMA,
    COUNT_ONES,
    ADD,
    SUB,
    MUL,
    DIV,
    REM,
    FLOOR_DIV,
    FLOOR_MOD,
    POW,
    MIN,
    MAX,
    ATAN2,
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    BIT_AND,
    BIT_OR,
    BIT_XOR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    IGAMMA,
    IGAMMAC,
    ZETA,
    SELECT,
    MUL_ADD,
    BETAINC,
};

constexpr Operation FIRST_BINARY = ADD;
constexpr Operation FIRST_TERNARY = SELECT;

INLINE float sigmoid(float x) {
    float decay = exponential(-fabsf(x));
    return (x >= 0 ? 1 : decay) / (1 + decay);
}

// Replaces `xs` by the operation's results, if it is one that is worth unrolling. Returns whether it is.
template <typename T, int N>
INLINE bool apply_common(Operation operation, Vector<T, N>& xs, const Vector<T, N>& ys, const Vector<T, N>& zs) {
    auto ternary = [&](auto function) {
        EACH (k, N) {
            xs.at[k] = function(xs.at[k], ys.at[k], zs.at[k]);
        }
        return true;
    };
    auto binary = [&](auto function) { return ternary([&](T x, T y, T) { return function(x, y); }); };
    auto unary = [&](auto function) { return ternary([&](T x, T, T) { return function(x); }); };
    switch (operation) {
    case MOVE:
        return true;
    case ADD:
        return binary([](T x, T y) { return plus(x, y); });
    case SUB:
        return binary([](T x, T y) { return minus(x, y); });
    case MUL:
        return binary([](T x, T y) { return times(x, y); });
    case MIN:
        return binary([](T x, T y) { return least(x, y); });
    case MAX:
        return binary([](T x, T y) { return greatest(x, y); });
    case EQUAL:
        return binary([](T x, T y) { return x == y; });
    case NOT_EQUAL:
        return binary([](T x, T y) { return x != y; });
    case LESS:
        return binary([](T x, T y) { return x < y; });
    case LESS_OR_EQUAL:
        return binary([](T x, T y) { return x <= y; });
    case SELECT:
        return ternary([](T x, T y, T z) { return x != 0 ? y : z; });
    default:
        break;
    }
    if constexpr (IS_FLOAT<T>) {
        switch (operation) {
        case NEG:
            return unary([](T x) { return -x; });
        case ABS:
            return unary([](T x) { return fabs(x); });
        case SQRT:
            return unary([](T x) { return sqrt(x); });
        case DIV:
            return binary([](T x, T y) { return x / y; });
        case MUL_ADD:
            return ternary([](T x, T y, T z) { return fma(x, y, z); });
        default:
            break;
        }
    }
    if constexpr (FORMAT_OF<T> == F32) {
        switch (operation) {
        case EXP:
            return unary([](T x) { return exponential(x); });
        case LOG:
            return unary([](T x) { return logf(x); });
        case SIGMOID:
            return unary([](T x) { return sigmoid(x); });
        case TANH:
            return unary([](T x) { return tanhf(x); });
        default:
            break;
        }
    }
    return false;
}
