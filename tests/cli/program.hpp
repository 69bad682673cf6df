// Runs the program `heed` as a user would, in a folder of the test's own.
#pragma once

#include <sys/wait.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "support/catch.hpp"
#include "support/temp_folder.hpp"

inline const std::string tiny_task = "--task reverse --length 5 --vocab 7 --hidden 9 --examples 30 ";
inline const std::string tiny_run = "train --out run " + tiny_task;

struct Outcome {
    int status;  ///< the exit status, or minus the signal
    std::string out;
    std::string err;
};

class Session {
public:
    /// Starts `heed ARGUMENTS` through the shell. `before` may set a limit or a variable, or open a pipe.
    [[nodiscard]] pid_t start(const std::string& arguments, const std::string& before = "") const {
        const std::string line = "cd \"$1\"; " + before + " exec \"$0\" " + arguments + " >stdout 2>stderr";
        const pid_t child = ::fork();
        if (child < 0) throw std::runtime_error("cannot start " + line);
        if (child > 0) return child;
        ::execl("/bin/sh", "sh", "-c", line.c_str(), HEED_PROGRAM, folder_.path().c_str(), nullptr);
        ::_exit(127);
    }

    [[nodiscard]] Outcome wait(pid_t child) const {
        int status = 0;
        ::waitpid(child, &status, 0);
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read("stdout"), read("stderr")};
    }

    [[nodiscard]] Outcome run(const std::string& arguments, const std::string& before = "") const {
        return wait(start(arguments, before));
    }

    /// Requires success.
    Outcome ok(const std::string& arguments, const std::string& before = "") const {
        Outcome outcome = run(arguments, before);
        INFO(arguments << '\n' << outcome.err);
        REQUIRE(outcome.status == 0);
        return outcome;
    }

    /// Checks for exit status 2 and no results, and returns the message.
    [[nodiscard]] std::string refusal(const std::string& arguments) const {
        const Outcome outcome = run(arguments);
        INFO(arguments << '\n' << outcome.err);
        CHECK(outcome.status == 2);
        CHECK(outcome.out.empty());
        return outcome.err;
    }

    /// Starts the program, and sends it the signal as soon as the file exists.
    [[nodiscard]] Outcome interrupt(const std::string& arguments, const std::string& file, int signal) const {
        const pid_t child = start(arguments);
        for (int tries = 0; tries < 60'000 && !has(file); ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        ::kill(child, signal);
        return wait(child);
    }

    [[nodiscard]] std::filesystem::path path(const std::string& file) const { return folder_ / file; }
    [[nodiscard]] bool has(const std::string& file) const { return exists(path(file)); }
    [[nodiscard]] std::string read(const std::string& file) const { return contents_of(path(file)); }
    [[nodiscard]] nlohmann::json json(const std::string& file) const { return nlohmann::json::parse(read(file)); }
    void write(const std::string& file, const std::string& bytes) const { std::ofstream(path(file)) << bytes; }

private:
    TempFolder folder_;
};
