// An op is a forward function and a rule. Given the gradient of the outputs, the rule gives that of the inputs.
// heed's own ops and a user's are made in the same way, with `record`.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <tuple>
#include <utility>

#include "heed/tensor/tensor.hpp"

namespace heed {

struct SourceLine {
    const char* file = "";
    int number = 0;

    /// As a default argument, the line of the call.
    static constexpr SourceLine here(const char* file = __builtin_FILE(), int number = __builtin_LINE()) {
        return {file, number};
    }
};

/// As "model.cpp:12".
std::string to_string(SourceLine line);

/// A tensor argument that notes the line it was passed on, as operators cannot take default arguments.
/// It refers to the tensor, so it is for parameters only.
struct Operand {
    Operand(const Tensor& tensor, SourceLine line = SourceLine::here()) : tensor(tensor), line(line) {}
    const Tensor* operator->() const { return &tensor; }

    const Tensor& tensor;
    SourceLine line;
};

class Observer;
class Scope;
struct Op;

namespace detail {
class Accumulator;
struct TapeAccess;
}  // namespace detail

/// What a rule sees: its node's tensors, and a way to add to the gradient of each input.
class Backward {
public:
    TensorSpan inputs;
    TensorSpan outputs;
    TensorSpan upstream;  ///< the gradient of each output

    /// Whether anyone wants this input's gradient. Adding to one that nobody wants does nothing.
    [[nodiscard]] bool needs(std::size_t input) const { return input < totals_.size() && totals_[input] != nullptr; }

    /// Adds a gradient, which must have the input's shape and dtype.
    void add(std::size_t input, Tensor gradient) const;

    /// For heed's own rules, which also add rows and outer products.
    [[nodiscard]] detail::Accumulator& total(std::size_t input) const { return *totals_[input]; }

private:
    friend struct detail::TapeAccess;
    Backward() = default;

    const Op* op_ = nullptr;
    std::span<detail::Accumulator* const> totals_;
};

using Function = std::function<Tensors(TensorSpan)>;
using Rule = std::function<void(const Backward&)>;

struct Op {
    std::string name;
    SourceLine line;
    Function forward;       ///< runs with recording off, and may be run again on other inputs
    Rule rule;              ///< if written with ordinary ops, it can be differentiated in turn
    std::size_t saved = 0;  ///< this many of the last outputs are for the rule alone, and carry no gradient
};

/// Runs the op, and notes it on every tape that tracks one of the inputs. An input may be undefined.
Tensors record(Op op, TensorSpan inputs);

/// Whether a tape that is recording on this thread tracks any of these.
bool is_recorded(TensorSpan tensors);
inline bool is_recorded(const Tensor& x) { return is_recorded(TensorSpan(&x, 1)); }

namespace detail {

struct TapeLink;

/// What is switched on for the current thread.
struct ThreadState {
    TapeLink* tapes = nullptr;
    Index tapes_made = 0;
    Index tapes_hidden = 0;  // the tapes up to this number do not record
    Observer* observers = nullptr;
    Scope* scope = nullptr;
    bool twins = false;
};
inline thread_local ThreadState thread_state;

/// x under a new id, which the tapes that track x track too.
Tensor alias(const Tensor& x);

/// Notes an op that has run. An output that is also known under another handle first gets an id of its own.
void note(Op&& op, TensorSpan inputs, std::span<Tensor> outputs);

}  // namespace detail

/// While it lives, no tape that already exists on this thread records.
class NoRecording {
    detail::Override<Index> hidden_{detail::thread_state.tapes_hidden, detail::thread_state.tapes_made};
};

namespace detail {

/// The short form of `record`. The Op and the list of inputs are made only if a tape or an observer wants them.
template <std::size_t... I, class Forward, class... Rules>
Tensor record_short(std::index_sequence<I...> /*inputs*/, std::string_view name, const Operand* operands,
                    Forward forward, Rules... rules) {
    const auto op = [&] {
        return Op{std::string(name), operands[0].line, [forward](TensorSpan in) { return Tensors{forward(in[I]...)}; },
                  [rules...](const Backward& pass) {
                      const auto apply = [&](std::size_t input, const auto& rule) {
                          if (!pass.needs(input)) return;
                          pass.add(input, rule(pass.upstream[0], pass.inputs[I]..., pass.outputs[0]));
                      };
                      (apply(I, rules), ...);
                  }};
    };
    if (thread_state.observers) return record(op(), std::array{operands[I].tensor...})[0];

    Tensor y = [&] {
        const NoRecording unrecorded;
        return forward(operands[I].tensor...);
    }();
    if ((is_recorded(operands[I].tensor) || ...)) note(op(), std::array{operands[I].tensor...}, {&y, 1});
    return y;
}

}  // namespace detail

/// The short form, for an op with one output: y = forward(inputs...), then one rule(dy, inputs..., y) for each input.
///
///     record("square", {x}, [](Tensor x) { return x * x; }, [](Tensor dy, Tensor x, Tensor y) { return 2 * x * dy; })
///
/// A rule must use its arguments, not captured tensors, or higher derivatives would lose track of them.
template <std::size_t N, class Forward, class... Rules>
Tensor record(std::string_view name, const Operand (&operands)[N], Forward forward, Rules... rules) {
    static_assert(sizeof...(Rules) == N, "record: give one rule for each input");
    return detail::record_short(std::make_index_sequence<N>(), name, operands, forward, rules...);
}

}  // namespace heed
