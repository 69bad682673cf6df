// The table of loops over raw memory. Each instruction set fills one for float and one for double.
// A kernel runs on the calling thread, needs no alignment, and touches nothing outside its spans.
#pragma once

#include "heed/base.hpp"
#include "kernels/operations.hpp"

namespace heed::kernels {

/// Element (r, c) is data[r * row_stride + c * column_stride].
template <class T>
struct Strided {
    const T* data;
    Index row_stride;
    Index column_stride;
};

/// Element (r, k) is data[r * row_stride + k]. For a transposed matrix, which may lie in many pieces, it is
/// columns[k][first_row + r].
template <class T>
struct LeftOperand {
    const T* data = nullptr;
    Index row_stride = 0;
    const T* const* columns = nullptr;
    Index first_row = 0;
};

/// c [rows, columns] = start + a [rows, depth] b [depth, columns].
template <class T>
struct Product {
    LeftOperand<T> a;
    const T* b;          ///< packed, with this very depth and number of columns
    const T* start;      ///< null for zeros; it may be c
    Index start_stride;  ///< 0 repeats one row, as for a bias
    T* c;
    Index c_stride;
    Index rows, columns, depth;
};

/// A packed matrix takes at most depth * padded(columns) elements.
constexpr Index widest_vector = 16;
[[gnu::always_inline]] constexpr Index padded(Index columns) {
    return (columns + widest_vector - 1) / widest_vector * widest_vector;
}

struct AdamStep {
    double rate;
    double beta1;
    double beta2;
    double epsilon;
    double correction1;     ///< 1 - beta1^t
    double correction2;     ///< 1 - beta2^t
    double gradient_scale;  ///< the gradient is multiplied by this first, as for clipping
};

/// The terms of v · tanh(query + keys[s]) for one sequence: query [width], keys [positions, width] and v [width].
template <class T>
struct AdditiveTerms {
    const T* query;
    const T* keys;
    const T* v;
    Index positions, width;
    bool factored;  ///< query and keys both come from `tanh_factors`, which is faster
};

template <class T>
struct Table {
    /// y[i] = op(x[i]).
    void (*map)(Unary op, const T* x, T* y, Index n);

    /// y[r * columns + c] = op(a(r, c), b(r, c)). Column strides are 0 or 1, and y may be a's data.
    void (*zip)(Binary op, const Strided<T>& a, const Strided<T>& b, T* y, Index rows, Index columns);

    /// y[r] = op over the `columns` elements of row r. Sums stay accurate at any length.
    void (*reduce_rows)(Reduction op, const T* x, T* y, Index rows, Index columns);

    /// y[c] = op over r of x[r * row_stride + c]. Sums stay accurate at any length.
    void (*reduce_columns)(Reduction op, const T* x, Index row_stride, T* y, Index rows, Index columns);

    /// Along each row. A row of nothing but -infinity gives zeros, and -infinity in log_softmax.
    void (*softmax)(const T* x, T* y, Index rows, Index columns);
    void (*log_softmax)(const T* x, T* y, Index rows, Index columns);

    /// The softmax over the places where the mask is not 0, and the gradient dx of either kind of softmax y.
    void (*masked_softmax)(const T* x, const T* mask, T* y, Index rows, Index columns);
    void (*softmax_backward)(const T* y, const T* dy, T* dx, Index rows, Index columns);

    /// y[i] = scale * exp(x[i]) + shift.
    void (*scaled_exp)(const T* x, T scale, T shift, T* y, Index n);

    double (*sum_of_squares)(const T* x, Index n);

    /// One update in PyTorch's form. A moment too small to be a normal number becomes 0.
    void (*adam)(const AdamStep& step, const T* gradient, const T* weight, const T* m, const T* v, T* new_weight,
                 T* new_m, T* new_v, Index n);

    /// The most columns in a panel of a packed matrix. Two tables with the same width pack alike.
    Index panel_width;

    /// Packs a matrix that has a stride of 1 on either axis; and the one whose (k, c) is rows[k][first_column + c].
    void (*pack)(Strided<T> b, T* packed, Index depth, Index columns);
    void (*pack_rows)(const T* const* rows, Index first_column, T* packed, Index depth, Index columns);

    /// An element's result depends on its own row of a and column of b alone.
    void (*multiply)(const Product<T>& product);

    /// y = x vector, and y = vector x, for a plain matrix x [rows, columns].
    void (*dot_rows)(const T* x, const T* vector, T* y, Index rows, Index columns);
    void (*combine_rows)(const T* x, const T* vector, T* y, Index rows, Index columns);

    /// From the sums [rows, 4 * width] for gates i, f, g, o and the old c: those gates, and the new h and c.
    /// `gates` may be `sums`.
    void (*lstm)(const T* sums, const T* c, T* gates, T* new_h, T* new_c, Index rows, Index width);
    void (*lstm_backward)(const T* gates, const T* c, const T* new_c, const T* dnew_h, const T* dnew_c, T* dsums, T* dc,
                          Index rows, Index width);

    /// From the input's and the state's terms [rows, 3 * width] for gates r, z, n: the new h, and what the backward
    /// pass needs, [rows, 4 * width]. Its dh is only the part that does not pass through `recurrent`.
    void (*gru)(const T* projected, const T* recurrent, const T* h, T* gates, T* new_h, Index rows, Index width);
    void (*gru_backward)(const T* gates, const T* h, const T* dnew_h, T* dprojected, T* drecurrent, T* dh, Index rows,
                         Index width);

    /// y[i] = exp(2 x[i]). False if some x is NaN, or so far from 0 that a product of two factors could overflow.
    bool (*tanh_factors)(const T* x, T* y, Index n);

    /// The backward pass adds to dquery [width], dkeys [positions, width] and dv [width].
    void (*additive)(const AdditiveTerms<T>& terms, T* scores);
    void (*additive_backward)(const AdditiveTerms<T>& terms, const T* dscores, T* dquery, T* dkeys, T* dv);

    /// Multiplies and adds in registers, as fast as the core can, and returns the number of operations done.
    double (*fma_probe)(Index rounds);
};

/// What one build of kernel_set.cpp provides.
struct KernelSet {
    Table<float> f32;
    Table<double> f64;
};

/// The table of the instruction set in use.
template <class T>
const Table<T>& table();

}  // namespace heed::kernels
