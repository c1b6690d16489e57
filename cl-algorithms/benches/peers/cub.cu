// Times CUB on the first CUDA device. Its scratch memory is allocated before the clock starts.

#include "harness.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <memory>

static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

using Memory = std::unique_ptr<uint32_t, cudaError_t (*)(void*)>;

static Memory on_device(size_t len) {
    uint32_t* words;
    check(cudaMalloc(&words, len * sizeof *words));
    return {words, cudaFree};
}

static Memory pinned(size_t len) {
    uint32_t* words;
    check(cudaMallocHost(&words, len * sizeof *words));
    return {words, cudaFreeHost};
}

static void copy(uint32_t* to, const uint32_t* from, size_t len) {
    check(cudaMemcpyAsync(to, from, len * sizeof *to, cudaMemcpyDefault));
    check(cudaStreamSynchronize(0));
}

static Memory upload(const Words& words) {
    Memory memory = on_device(words.size());
    copy(memory.get(), words.data(), words.size());
    return memory;
}

static Words download(const uint32_t* from, size_t len) {
    Words words(len);
    copy(words.data(), from, len);
    return words;
}

static void finish() { check(cudaStreamSynchronize(0)); }

// `call` is a CUB function, which only reports its scratch's size when it is given none.
template <class Call>
static double measure(Call call, const Step& wait, const Step& prepare = [] {}) {
    size_t bytes = 0;
    check(call(nullptr, bytes));
    const Memory scratch = on_device(bytes / sizeof(uint32_t) + 1);
    const auto work = [&] {
        check(call(scratch.get(), bytes));
        wait();
    };
    return median_seconds(work, prepare);
}

class Cub {
    const Input& input;
    const int len = int(input.keys.size());
    const Memory keys = upload(input.keys);
    const Memory flags = upload(input.flags);
    const Memory indices = upload(input.indices);
    const Memory out = on_device(len);
    const Memory result = on_device(1);
    const Memory host_result = pinned(1);

    void read_result() { copy(host_result.get(), result.get(), 1); }

public:
    explicit Cub(const Input& input) : input(input) {}

    static std::string device_name() {
        cudaDeviceProp properties;
        check(cudaGetDeviceProperties(&properties, 0));
        return properties.name;
    }

    double sum() {
        const auto call = [&](void* scratch, size_t& bytes) {
            return cub::DeviceReduce::Sum(scratch, bytes, keys.get(), result.get(), len);
        };
        const double seconds = measure(call, [&] { read_result(); });
        check_sum(input, *host_result);
        return seconds;
    }

    double scan() {
        const auto call = [&](void* scratch, size_t& bytes) {
            return cub::DeviceScan::InclusiveSum(scratch, bytes, keys.get(), out.get(), len);
        };
        const double seconds = measure(call, finish);
        check_scan(input, download(out.get(), len));
        return seconds;
    }

    double select() {
        const auto call = [&](void* scratch, size_t& bytes) {
            return cub::DeviceSelect::Flagged(
                scratch, bytes, keys.get(), flags.get(), out.get(), result.get(), len);
        };
        const double seconds = measure(call, [&] { read_result(); });
        check_select(input, download(out.get(), *host_result));
        return seconds;
    }

    // The sorts take double buffers, which is CUB's form that may overwrite its input.
    double sort() {
        const Memory spare = on_device(len);
        cub::DoubleBuffer<uint32_t> sorted(out.get(), spare.get());
        const auto call = [&](void* scratch, size_t& bytes) {
            return cub::DeviceRadixSort::SortKeys(scratch, bytes, sorted, len);
        };
        const auto restore = [&] { copy(sorted.Current(), keys.get(), len); };
        const double seconds = measure(call, finish, restore);
        check_sort(input, download(sorted.Current(), len));
        return seconds;
    }

    double pairs() {
        const Memory spares[] = {on_device(len), on_device(len), on_device(len)};
        cub::DoubleBuffer<uint32_t> sorted(out.get(), spares[0].get());
        cub::DoubleBuffer<uint32_t> values(spares[1].get(), spares[2].get());
        const auto call = [&](void* scratch, size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, sorted, values, len);
        };
        const auto restore = [&] {
            copy(sorted.Current(), keys.get(), len);
            copy(values.Current(), indices.get(), len);
        };
        const double seconds = measure(call, finish, restore);
        check_pairs(input, download(sorted.Current(), len), download(values.Current(), len));
        return seconds;
    }
};

int main(int argc, char** argv) { return run<Cub>(argc, argv); }
