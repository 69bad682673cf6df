// One training run from start to end, with its checkpoints and its files.
#pragma once

#include "cli/run_folder.hpp"

namespace heed::cli {

struct RunManner {
    Reuse reuse;

    /// In a comparison, lines carry the run's name, and a run keeps the epochs that it began with.
    bool compared = false;
    bool alone = true;  ///< no other run prints meanwhile
};

/// Trains, or goes on from the checkpoint. Ctrl-C, SIGTERM and stop_runs() end it with a checkpoint and an exception.
RunResult run_training(const RunSpec& spec, const Dataset& data, const RunFolder& folder, const RunManner& manner);

/// Throws the Error with which run_training would refuse the folder.
void require_usable(const RunSpec& spec, const Dataset& data, const RunFolder& folder, const RunManner& manner);

void stop_runs();

/// As "dot, seed 1".
std::string name_of_run(const std::string& label, std::uint64_t seed);

/// A heat map, the scores and the diagnosis, for standard output.
std::string describe_result(const RunResult& result);

}  // namespace heed::cli
