// The forward pass: run an op, and note it on the tapes that care.
#include <algorithm>

#include "autodiff/tape_access.hpp"
#include "fail.hpp"
#include "tensor/storage.hpp"

namespace heed {
namespace {

using detail::thread_state;

/// The first tape, from `link` outwards, that wants an op with these inputs.
detail::TapeLink* first_tracking(detail::TapeLink* link, TensorSpan inputs) {
    const auto tracked = [&](const Tensor& x) { return link->tape->tracks(x); };
    for (; link != nullptr && !link->hidden(); link = link->outer_) {
        if (link->paused) continue;
        if (link->tracks_everything || std::any_of(inputs.begin(), inputs.end(), tracked)) return link;
    }
    return nullptr;
}

/// Tapes tell tensors apart by id, so a forward function that returns its input must not return its id too.
void give_own_ids(const Op& op, std::span<Tensor> outputs) {
    if (op.saved > outputs.size()) fail("{}: it saves {} outputs, but has {}", op.name, op.saved, outputs.size());
    for (Tensor& y : outputs) {
        if (!y.defined()) fail("{}: its forward function returned an undefined tensor", op.name);
        if (detail::TensorAccess::header(y)->handles > 1) y = view(y, y.shape());
    }
}

void append_to_tapes(Op&& op, TensorSpan inputs, TensorSpan outputs) {
    for (auto* link = first_tracking(thread_state.tapes, inputs); link != nullptr;) {
        auto* next = first_tracking(link->outer_, inputs);
        if (next == nullptr) return detail::TapeAccess::append(*link->tape, std::move(op), inputs, outputs);
        detail::TapeAccess::append(*link->tape, Op(op), inputs, outputs);
        link = next;
    }
}

}  // namespace

Tensors record(Op op, TensorSpan inputs) {
    if (!op.forward || !op.rule) fail("record: {} needs a forward function and a rule", op.name);
    const detail::Observed observed;
    Tensors outputs = [&] {
        const NoRecording unrecorded;
        return op.forward(inputs);
    }();
    give_own_ids(op, outputs);
    const auto* link = first_tracking(thread_state.tapes, inputs);
    observed.report([&](Observer& observer, double seconds) {
        const Node node{op, inputs, outputs, detail::TapeAccess::current_scope().get()};
        observer.on_forward(node, seconds, link != nullptr && !link->tracks_everything);
    });
    if (link != nullptr) append_to_tapes(std::move(op), inputs, outputs);
    return outputs;
}

bool is_recorded(TensorSpan tensors) { return first_tracking(thread_state.tapes, tensors) != nullptr; }

void detail::note(Op&& op, TensorSpan inputs, std::span<Tensor> outputs) {
    give_own_ids(op, outputs);
    append_to_tapes(std::move(op), inputs, outputs);
}

// y = x, so dx = dy.
Tensor detail::alias(const Tensor& x) {
    const auto forward = [](const Tensor& x) { return view(x, x.shape()); };
    if (!is_recorded(x)) return forward(x);
    return record("identity", {x}, forward, [](const Tensor& dy, const Tensor&, const Tensor&) { return dy; });
}

Observer::~Observer() { detail::TapeAccess::unlink(thread_state.observers, *this); }

Scope::Scope(std::string name)
    : name_(std::make_shared<const detail::ScopeName>(
          detail::ScopeName{detail::TapeAccess::current_scope(), std::move(name)})),
      outer_(std::exchange(thread_state.scope, this)) {}

Scope::~Scope() { detail::TapeAccess::unlink(thread_state.scope, *this); }

std::vector<std::string> Node::scopes() const {
    std::vector<std::string> names;
    for (const auto* scope = innermost_scope; scope != nullptr; scope = scope->outer.get())
        names.push_back(scope->name);
    std::reverse(names.begin(), names.end());
    return names;
}

std::string to_string(SourceLine line) {
    const std::string_view path = line.file;
    return fmt::format("{}:{}", path.substr(path.find_last_of('/') + 1), line.number);
}

}  // namespace heed
