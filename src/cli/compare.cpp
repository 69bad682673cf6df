// heed compare: many runs, each in a folder of its own, and one table and page for them all.
#include <fmt/format.h>

#include <fstream>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "cli/commands.hpp"
#include "cli/pair_input.hpp"
#include "cli/run.hpp"
#include "fail.hpp"
#include "heed/report/runs.hpp"
#include "heed/tensor/resources.hpp"
#include "heed/train/atomic_write.hpp"
#include "heed/train/shards.hpp"
#include "heed/train/trainer.hpp"

namespace heed::cli {
namespace {

/// As "dot-gru-seed-1". It depends on the run alone, not on those beside it, so a wider comparison finds it again.
std::string folder_name(const RunSpec& spec) {
    const Seq2SeqConfig& model = spec.recipe.model;
    std::string name = name_of(model.attention);
    if (model.window != WindowKind::global) name += "-" + name_of(model.window);
    if (model.wiring != Wiring::bahdanau) name += "-" + name_of(model.wiring);
    if (model.cell != CellKind::lstm) name += "-" + name_of(model.cell);
    if (spec.task.length != Task().length) name += fmt::format("-length-{}", spec.task.length);
    return fmt::format("{}-seed-{}", name, spec.recipe.training.seed);
}

// One run keeps as many threads busy as its batch has shards. The threads beyond those go to further runs.
Index runs_at_once(const RunFlags& run_flags, const std::vector<RunSpec>& variants) {
    Index fewest_shards = thread_count();
    double most_bytes = 1;
    for (const RunSpec& spec : variants) {
        fewest_shards =
            std::min(fewest_shards, shard_count(spec.recipe.model, spec.recipe.training.batch, spec.task.length));
        most_bytes = std::max(most_bytes, run_flags.bytes_needed(spec));
    }
    const auto fitting = static_cast<Index>(static_cast<double>(memory_limit()) / 2 / most_bytes);
    return std::max<Index>(1, std::min(fitting, (thread_count() + fewest_shards - 1) / fewest_shards));
}

void note_unequal_training(const std::vector<RunSpec>& variants) {
    const TrainOptions& first = variants.front().recipe.training;
    for (const RunSpec& spec : variants) {
        const TrainOptions& other = spec.recipe.training;
        if (other.rate == first.rate && other.epochs == first.epochs) continue;
        return notice(
            fmt::format("'{}' trains with --lr {} --epochs {}, and '{}' with --lr {} --epochs {}. Give both flags to "
                        "train all alike",
                        variants.front().label, first.rate, first.epochs, spec.label, other.rate, other.epochs));
    }
}

class Comparison {
public:
    Comparison(const RunFlags& run_flags, std::vector<RunSpec> specs)
        : run_flags_(run_flags), specs_(std::move(specs)), results_(specs_.size()), entries_(specs_.size()) {}

    /// A command that is refused must not first have trained or removed anything. One seed shows whether a model fits
    /// its data.
    void require_runnable() const {
        for (RunSpec spec : specs_) {
            const std::filesystem::path path = run_flags_.out / folder_name(spec);
            const bool resumes = manner().reuse.resume && exists(path);
            if (!resumes && spec.recipe.training.seed != specs_.front().recipe.training.seed) continue;
            const Dataset data = run_flags_.prepare(spec);
            if (resumes) require_usable(spec, data, RunFolder(path), manner());
        }
    }

    /// The first failure stops the other runs, each with a checkpoint, and is thrown once they have ended.
    void run_all(Index at_once) {
        alone_ = at_once == 1;
        std::vector<std::thread> others;
        for (Index i = 1; i < at_once; ++i) others.emplace_back([this] { work(); });
        work();
        for (std::thread& other : others) other.join();
        if (failure_) std::rethrow_exception(failure_);
    }

    [[nodiscard]] const std::vector<RunResult>& results() const { return results_; }
    [[nodiscard]] std::string json() const { return nlohmann::ordered_json(entries_).dump(2) + '\n'; }

private:
    [[nodiscard]] RunManner manner() const {
        const auto [resume, overwrite] = run_flags_.reuse;
        return {{resume || !overwrite, overwrite}, true, alone_};
    }

    void work() {
        try {
            while (const std::optional<std::size_t> index = take_next()) run_one(*index);
        } catch (...) {
            const std::lock_guard lock(mutex_);
            if (!failure_) failure_ = std::current_exception();
            stop_runs();
        }
    }

    std::optional<std::size_t> take_next() {
        const std::lock_guard lock(mutex_);
        return failure_ || next_ == specs_.size() ? std::nullopt : std::optional(next_++);
    }

    void run_one(std::size_t index) {
        RunSpec& spec = specs_[index];
        const Dataset data = run_flags_.prepare(spec);
        note_once(data.notices);
        const RunFolder folder(run_flags_.out / folder_name(spec));
        try {
            results_[index] = run_training(spec, data, folder, manner());
        } catch (const Diverged& error) {
            throw Diverged(name_of_run(spec.label, spec.recipe.training.seed) + ": " + error.what());
        }
        entries_[index] = entry_of(spec, data, folder);
        fmt::print("{}", describe_result(results_[index]) + '\n');
        std::fflush(stdout);
    }

    void note_once(const std::vector<std::string>& messages) {
        const std::lock_guard lock(mutex_);
        for (const std::string& message : messages) {
            if (noted_.insert(message).second) notice(message);
        }
    }

    static nlohmann::ordered_json entry_of(const RunSpec& spec, const Dataset& data, const RunFolder& folder) {
        const auto metrics = nlohmann::ordered_json::parse(std::ifstream(folder.metrics()), nullptr, false);
        if (!metrics.is_object()) fail("{} is damaged: remove it, and it is made again", folder.metrics().string());
        const Seq2SeqConfig& model = spec.recipe.model;
        nlohmann::ordered_json entry{{"attention", name_of(model.attention)},
                                     {"seed", spec.recipe.training.seed},
                                     {"window", name_of(model.window)},
                                     {"wiring", name_of(model.wiring)},
                                     {"cell", name_of(model.cell)},
                                     {"length", nullptr},
                                     {"folder", folder_name(spec)}};
        if (data.task) entry["length"] = spec.task.length;
        entry.update(metrics);
        return entry;
    }

    const RunFlags& run_flags_;
    std::vector<RunSpec> specs_;
    std::vector<RunResult> results_;
    std::vector<nlohmann::ordered_json> entries_;
    bool alone_ = true;

    std::mutex mutex_;  // guards what follows
    std::size_t next_ = 0;
    std::exception_ptr failure_;
    std::set<std::string> noted_;
};

}  // namespace

int compare_command(Flags& flags) {
    Index seeds = 3;
    flags.add("--seeds", seeds, whole(1, 1000), "Runs of each kind, with seeds from --seed up (default: 3)");
    RunFlags run_flags(flags, true);
    const std::vector<RunSpec> variants = run_flags.parse();

    const std::filesystem::path list = run_flags.out / "compare.json";
    const RunFolder folder(run_flags.out);
    if (!run_flags.reuse.overwrite && !exists(list) && exists(folder.report())) {
        fail("{} exists, and is of no comparison: add --overwrite to replace it, or choose another --out",
             folder.report().string());
    }

    // Seed by seed, so that an interrupted comparison has something of every kind.
    std::vector<RunSpec> specs;
    for (Index offset = 0; offset < seeds; ++offset) {
        for (const RunSpec& variant : variants) specs.emplace_back(variant).recipe.training.seed += offset;
    }
    const Index at_once = std::min(std::ssize(specs), runs_at_once(run_flags, variants));
    Comparison comparison(run_flags, std::move(specs));
    comparison.require_runnable();
    if (run_flags.reuse.overwrite) {  // they describe the runs that are about to go
        remove(folder.report());
        remove(list);
    }
    note_unequal_training(variants);
    comparison.run_all(at_once);

    write_atomically(list, comparison.json());
    write_atomically(folder.report(), comparison_html(comparison.results()));
    fmt::print("{}\nreport  {}\n", comparison_table(comparison.results()), printable(folder.report().string()));
    return 0;
}

}  // namespace heed::cli
