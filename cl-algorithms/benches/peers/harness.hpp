// What the peers share: the arguments, the data, the clock and the checks. The Rust benchmark does
// each of these in the same way.
//
// The arguments are rows (sum, scan, select, sort, pairs) and sizes, as powers of two. The output
// is the device's name, and then "ROW POWER SECONDS" for each row and size.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

using Words = std::vector<uint32_t>;
using Step = std::function<void()>;

// SplitMix64's output for this index.
inline uint64_t mix(uint64_t index) {
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

struct Input {
    Words keys, flags, indices;

    explicit Input(size_t len) : keys(len), flags(len), indices(len) {
        for (size_t i = 0; i < len; i++) {
            keys[i] = uint32_t(mix(i));
            flags[i] = uint32_t(mix(i) >> 63);
            indices[i] = uint32_t(i);
        }
    }
};

// The median time of `work`. Both steps wait for the device; `prepare` is not timed.
inline double median_seconds(const Step& work, const Step& prepare = [] {}) {
    using Clock = std::chrono::steady_clock;
    const size_t min_rounds = 5;
    const size_t max_rounds = 1001;
    const auto budget = std::chrono::milliseconds(150);

    prepare();
    work();

    std::vector<double> seconds;
    const auto end = Clock::now() + budget;
    while (seconds.size() < min_rounds || (seconds.size() < max_rounds && Clock::now() < end)) {
        prepare();
        const auto start = Clock::now();
        work();
        seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
    }
    std::sort(seconds.begin(), seconds.end());
    return seconds[seconds.size() / 2];
}

inline void require(bool is_right, const char* row) {
    if (!is_right) throw std::runtime_error(std::string("the result of ") + row + " is wrong");
}

inline void check_sum(const Input& input, uint32_t sum) {
    require(sum == std::accumulate(input.keys.begin(), input.keys.end(), uint32_t(0)), "sum");
}

inline void check_scan(const Input& input, const Words& sums) {
    uint32_t sum = 0;
    for (size_t i = 0; i < input.keys.size(); i++) {
        sum += input.keys[i];
        require(sums.at(i) == sum, "scan");
    }
}

inline void check_select(const Input& input, const Words& selected) {
    Words expected(input.keys.size());
    size_t count = 0;
    for (size_t i = 0; i < input.keys.size(); i++) {
        expected[count] = input.keys[i];
        count += input.flags[i];
    }
    expected.resize(count);
    require(selected == expected, "select");
}

// Compares a checksum that ignores order, since sorting on the host would take seconds.
inline void check_sort(const Input& input, const Words& keys) {
    uint64_t difference = 0;
    for (size_t i = 0; i < input.keys.size(); i++) {
        difference += mix(input.keys[i]) - mix(keys.at(i));
    }
    require(difference == 0 && std::is_sorted(keys.begin(), keys.end()), "sort");
}

// Pairs of the input in strictly ascending order can only be its stable sort.
inline void check_pairs(const Input& input, const Words& keys, const Words& indices) {
    const size_t len = input.keys.size();
    for (size_t i = 0; i < len; i++) {
        const bool is_of_input = indices.at(i) < len && keys.at(i) == uint32_t(mix(indices[i]));
        const bool ascends = i == 0 || std::make_pair(keys[i - 1], indices[i - 1]) <
                                           std::make_pair(keys[i], indices[i]);
        require(is_of_input && ascends, "pairs");
    }
}

// A `Peer` is made from an `Input`, and has a method for each row, which gives its seconds.
template <class Peer>
void run_rows(const std::vector<std::string>& arguments) {
    std::vector<std::string> rows;
    std::vector<int> powers;
    for (const std::string& argument : arguments) {
        if (argument.find_first_not_of("0123456789") != std::string::npos) {
            rows.push_back(argument);
        } else if (argument.size() <= 2 && std::stoi(argument) <= 30) {
            powers.push_back(std::stoi(argument));
        } else {
            throw std::runtime_error("a size is a power of two from 0 to 30, not " + argument);
        }
    }
    if (rows.empty()) rows = {"sum", "scan", "select", "sort", "pairs"};
    if (powers.empty()) powers = {12, 16, 20, 26};

    std::printf("%s\n", Peer::device_name().c_str());
    for (int power : powers) {
        const Input input(size_t(1) << power);
        Peer peer(input);
        for (const std::string& row : rows) {
            double seconds;
            if (row == "sum") seconds = peer.sum();
            else if (row == "scan") seconds = peer.scan();
            else if (row == "select") seconds = peer.select();
            else if (row == "sort") seconds = peer.sort();
            else if (row == "pairs") seconds = peer.pairs();
            else throw std::runtime_error("there is no row " + row);
            std::printf("%s %d %.9f\n", row.c_str(), power, seconds);
            std::fflush(stdout);
        }
    }
}

template <class Peer>
int run(int argc, char** argv) {
    try {
        run_rows<Peer>({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
        return 1;
    }
}
