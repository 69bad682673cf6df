// Loops in which each element stands alone.
#pragma once

#include <cmath>

#include "kernels/exponentials.hpp"

namespace heed::kernels::HEED_KERNEL_SET {

template <class T>
Vector<T> one_where(xsimd::batch_bool<T> condition) {
    return select(condition, Vector<T>(1), Vector<T>(0));
}

template <class T>
void map(Unary op, const T* x, T* y, Index n) {
    using V = Vector<T>;
    const auto apply = [=](auto f) { for_vectors<T>(0, n, [=](auto at) { at.store(y, f(at.load(x))); }); };
    // xsimd's sine picks its method by all the lanes at once, so a result would depend on its neighbours.
    const auto one_by_one = [=](double (*f)(double)) {
        for (Index i = 0; i < n; ++i) y[i] = static_cast<T>(f(x[i]));
    };
    const V zero(0);
    switch (op) {
        case Unary::negate: return apply([](V v) { return v ^ V(static_cast<T>(-0.0)); });
        case Unary::sqrt: return apply([](V v) { return square_root(v); });
        case Unary::exp: return apply([](V v) { return exponential(v); });
        case Unary::log: return apply([](V v) { return select(xsimd::isnan(v), v, xsimd::log(v)); });
        case Unary::sin: return one_by_one(std::sin);
        case Unary::cos: return one_by_one(std::cos);
        case Unary::abs: return apply([](V v) { return xsimd::abs(v); });
        case Unary::sign: return apply([=](V v) { return select(v > zero, V(1), select(v < zero, V(-1), v)); });
        case Unary::tanh: return apply([](V v) { return hyperbolic_tangent(v); });
        case Unary::sigmoid: return apply([](V v) { return sigmoid(v); });
        case Unary::relu: return apply([](V v) { return at_least(v, T{0}); });
    }
}

template <class T, class F>
void zip_with(const Strided<T>& a, const Strided<T>& b, T* y, Index rows, Index columns, F f) {
    const bool repeats_a = a.column_stride == 0;
    const bool repeats_b = b.column_stride == 0;
    for (Index r = 0; r < rows; ++r, y += columns) {
        const T* row_a = a.data + r * a.row_stride;
        const T* row_b = b.data + r * b.row_stride;
        const Vector<T> first_a(*row_a);
        const Vector<T> first_b(*row_b);
        for_vectors<T>(0, columns, [=](auto at) {
            at.store(y, f(repeats_a ? first_a : at.load(row_a), repeats_b ? first_b : at.load(row_b)));
        });
    }
}

template <class T>
void zip_pow(Strided<T> a, Strided<T> b, T* y, Index rows, Index columns) {
    for (Index r = 0; r < rows; ++r) {
        for (Index c = 0; c < columns; ++c) {
            const double base = a.data[r * a.row_stride + c * a.column_stride];
            const double exponent = b.data[r * b.row_stride + c * b.column_stride];
            y[r * columns + c] = static_cast<T>(exponent == 2 ? base * base : std::pow(base, exponent));
        }
    }
}

template <class T>
void zip(Binary op, const Strided<T>& a, const Strided<T>& b, T* y, Index rows, Index columns) {
    using V = Vector<T>;
    if (columns == 0) return;
    const auto apply = [&](auto f) { zip_with(a, b, y, rows, columns, f); };
    switch (op) {
        case Binary::add: return apply([](V u, V v) { return u + v; });
        case Binary::subtract: return apply([](V u, V v) { return u - v; });
        case Binary::multiply: return apply([](V u, V v) { return u * v; });
        case Binary::divide: return apply([](V u, V v) { return quotient(u, v); });
        case Binary::pow: return zip_pow(a, b, y, rows, columns);
        case Binary::maximum: return apply([](V u, V v) { return larger_or_nan(u, v); });
        case Binary::minimum: return apply([](V u, V v) { return select((u < v) | xsimd::isnan(u), u, v); });
        case Binary::less: return apply([](V u, V v) { return one_where<T>(u < v); });
        case Binary::less_equal: return apply([](V u, V v) { return one_where<T>(u <= v); });
        case Binary::equal: return apply([](V u, V v) { return one_where<T>(u == v); });
        case Binary::not_equal: return apply([](V u, V v) { return select(u == v, V(0), V(1)); });
    }
}

template <class T>
void scaled_exp(const T* x, T scale, T shift, T* y, Index n) {
    using V = Vector<T>;
    for_vectors<T>(0, n, [=](auto at) { at.store(y, mul_add(exponential(at.load(x)), V(scale), V(shift))); });
}

/// m = β₁ m + (1 - β₁) g, v = β₂ v + (1 - β₂) g², and w -= rate (m / correction₁) / (√(v / correction₂) + ε).
template <class T>
void adam(const AdamStep& step, const T* gradient, const T* weight, const T* m, const T* v, T* new_weight, T* new_m,
          T* new_v, Index n) {
    using V = Vector<T>;
    const auto all = [](double value) { return V(static_cast<T>(value)); };
    const auto flushed = [](V x) {
        constexpr T smallest = std::numeric_limits<T>::min();
        return select(xsimd::abs(x) < V(smallest), V(0), x);
    };
    const V stride = all(-step.rate / step.correction1);
    const V unbias = all(1 / std::sqrt(step.correction2));
    for_vectors<T>(0, n, [=](auto at) {
        const V g = at.load(gradient) * all(step.gradient_scale);
        const V mean = flushed(mul_add(all(step.beta1), at.load(m), all(1 - step.beta1) * g));
        const V square = flushed(mul_add(all(step.beta2), at.load(v), all(1 - step.beta2) * g * g));
        const V direction = quotient(mean, mul_add(square_root(square), unbias, all(step.epsilon)));
        at.store(new_weight, mul_add(stride, direction, at.load(weight)));
        at.store(new_m, mean);
        at.store(new_v, square);
    });
}

}  // namespace heed::kernels::HEED_KERNEL_SET
