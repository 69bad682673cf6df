// exp, sigmoid and tanh of a vector, to a few units in the last place. A NaN stays a NaN.
#pragma once

#include <cstdint>
#include <numbers>

#include "kernels/simd.hpp"

namespace heed::kernels::HEED_KERNEL_SET {

template <class T>
constexpr int exponent_bias = std::numeric_limits<T>::max_exponent - 1;

/// x where it is NaN. x86's own minimum and maximum give their second operand then, but xsimd's may swap the two.
template <class T>
Vector<T> at_most(Vector<T> x, T limit) {
#if defined(__AVX512F__)
    if constexpr (is_f32<T>) return _mm512_min_ps(Vector<T>(limit), x);
#elif defined(__AVX2__)
    if constexpr (is_f32<T>) return _mm256_min_ps(Vector<T>(limit), x);
#endif
    return select(x > Vector<T>(limit), Vector<T>(limit), x);
}

template <class T>
Vector<T> at_least(Vector<T> x, T limit) {
#if defined(__AVX512F__)
    if constexpr (is_f32<T>) return _mm512_max_ps(Vector<T>(limit), x);
#elif defined(__AVX2__)
    if constexpr (is_f32<T>) return _mm256_max_ps(Vector<T>(limit), x);
#endif
    return select(x < Vector<T>(limit), Vector<T>(limit), x);
}

/// 1/N! + r/(N + 1)! + ..., as far as T can tell for |r| <= ln(2) / 2.
template <class T, int N, std::int64_t Factorial>
[[gnu::always_inline]] inline Vector<T> exp_series_from(Vector<T> r) {
    const Vector<T> term(static_cast<T>(1.0 / Factorial));
    if constexpr (N == (is_f32<T> ? 7 : 13)) {
        return term;
    } else {
        return mul_add(exp_series_from<T, N + 1, Factorial*(N + 1)>(r), r, term);
    }
}

/// e^x = power (1 + excess).
template <class T>
struct SplitExp {
    Vector<T> power;   ///< 2^k, for the whole number k nearest to x / ln 2
    Vector<T> excess;  ///< e^r - 1, for r = x - k ln 2
};

/// For k from -bias, where the power is 0, to bias + 1, where it is infinity.
template <class T>
[[gnu::always_inline]] inline SplitExp<T> split_exp(Vector<T> x) {
    using V = Vector<T>;
    using Bits = Vector<std::conditional_t<is_f32<T>, std::uint32_t, std::uint64_t>>;
    constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
    constexpr double ln2_head = 355.0 / 512;  // so short that k times it is exact
    constexpr double ln2_rest = -2.1219444005469058277e-4;

    // A number this large has no fraction, so adding it rounds, and leaves k + bias in the lowest bits.
    const V rounder(static_cast<T>((std::int64_t{3} << (fraction_bits - 1)) + exponent_bias<T>));
    const V rounded = mul_add(x, V(std::numbers::log2e_v<T>), rounder);
    const V k = rounded - rounder;
    const V r = mul_add(k, V(static_cast<T>(-ln2_rest)), mul_add(k, V(static_cast<T>(-ln2_head)), x));
    return {__builtin_bit_cast(V, __builtin_bit_cast(Bits, rounded) << fraction_bits),
            mul_add(exp_series_from<T, 2, 2>(r), r * r, r)};
}

/// e^x, which turns infinite a factor of √2 early. Results well below the normal numbers are 0.
template <class T>
[[gnu::always_inline]] inline Vector<T> quick_exp(Vector<T> x) {
    constexpr T ln2 = std::numbers::ln2_v<T>;
    const SplitExp<T> e = split_exp(at_most(at_least(x, -exponent_bias<T> * ln2), (exponent_bias<T> + 1) * ln2));
    return e.power * (e.excess + T{1});
}

/// e^x up to the largest number, by way of e · e^(x - 1) near the top.
template <class T>
[[gnu::always_inline]] inline Vector<T> exponential(Vector<T> x) {
    const auto near_top = x > Vector<T>(exponent_bias<T> * std::numbers::ln2_v<T>);
    const Vector<T> y = quick_exp(select(near_top, x - T{1}, x));
    return select(near_top, y * std::numbers::e_v<T>, y);
}

template <class T>
[[gnu::always_inline]] inline Vector<T> sigmoid(Vector<T> x) {
    return quotient(Vector<T>(1), quick_exp(-x) + T{1});
}

/// tanh |x| = m / (m + 2) with m = e^(2|x|) - 1, which keeps its digits near 0. Past 20 it is 1 even in f64.
template <class T>
[[gnu::always_inline]] inline Vector<T> hyperbolic_tangent(Vector<T> x) {
    const Vector<T> sign = x & Vector<T>(static_cast<T>(-0.0));
    const Vector<T> size = at_most(x ^ sign, T{20});
    const SplitExp<T> e = split_exp(size + size);
    const Vector<T> m = mul_add(e.power, e.excess, e.power - T{1});
    return quotient(m, m + T{2}) ^ sign;
}

/// 1 - 1/d, for a d whose reciprocal is a normal number. An estimate and one step of Newton's method outrun a division.
template <class T>
[[gnu::always_inline]] inline Vector<T> one_minus_reciprocal(Vector<T> d) {
#if defined(__AVX2__)
    if constexpr (is_f32<T>) {
#if defined(__AVX512F__)
        const Vector<T> estimate = _mm512_rcp14_ps(d);
#else
        const Vector<T> estimate = _mm256_rcp_ps(d);
#endif
        return mul_add(estimate, mul_add(d, estimate, Vector<T>(-2)), Vector<T>(1));
    }
#endif
    return Vector<T>(1) - quotient(Vector<T>(1), d);
}

}  // namespace heed::kernels::HEED_KERNEL_SET
