// Times Boost.Compute on the device whose name holds $BOOST_COMPUTE_DEFAULT_DEVICE. Its algorithms
// allocate their own scratch memory, and offer no way to pass any.

#define CL_TARGET_OPENCL_VERSION 120
#include "harness.hpp"

#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/scatter_if.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/algorithm/transform_if.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/functional/get.hpp>
#include <boost/compute/iterator/zip_iterator.hpp>
#include <boost/compute/lambda.hpp>

namespace compute = boost::compute;
using Vector = compute::vector<uint32_t>;

class Boost {
    const Input& input;
    compute::command_queue& queue = compute::system::default_queue();
    const size_t len = input.keys.size();
    const Vector keys{input.keys.begin(), input.keys.end(), queue};
    const Vector flags{input.flags.begin(), input.flags.end(), queue};
    const Vector indices{input.indices.begin(), input.indices.end(), queue};
    Vector out = Vector(len, queue.get_context());
    Vector spare = Vector(len, queue.get_context());

    Words download(const Vector& from, size_t count) {
        Words words(count);
        compute::copy(from.begin(), from.begin() + count, words.begin(), queue);
        return words;
    }

    void restore(Vector& to, const Vector& from) {
        compute::copy(from.begin(), from.end(), to.begin(), queue);
        queue.finish();
    }

    double measure(const Step& call, const Step& prepare = [] {}) {
        const auto work = [&] {
            call();
            queue.finish();
        };
        return median_seconds(work, prepare);
    }

    double select_by(const std::function<size_t()>& way) {
        size_t count = 0;
        restore(out, indices);
        const double seconds = measure([&] { count = way(); });
        check_select(input, download(out, count));
        return seconds;
    }

public:
    explicit Boost(const Input& input) : input(input) {}

    static std::string device_name() { return compute::system::default_device().name(); }

    double sum() {
        uint32_t sum = 0;
        const auto call = [&] { compute::reduce(keys.begin(), keys.end(), &sum, queue); };
        const double seconds = measure(call);
        check_sum(input, sum);
        return seconds;
    }

    double scan() {
        const auto call = [&] {
            compute::inclusive_scan(keys.begin(), keys.end(), out.begin(), queue);
        };
        const double seconds = measure(call);
        check_scan(input, download(out, len));
        return seconds;
    }

    // It has no select by flags, so the faster of two ways to make one counts.
    double select() {
        const auto zipped = [&] {
            namespace lambda = compute::lambda;
            const auto both = boost::make_tuple(keys.begin(), flags.begin());
            const auto first = compute::make_zip_iterator(both);
            const auto end = compute::transform_if(first, first + len, out.begin(),
                compute::get<0>(), lambda::get<1>(lambda::_1) != 0, queue);
            return end - out.begin();
        };
        const auto scattered = [&] {
            compute::exclusive_scan(flags.begin(), flags.end(), spare.begin(), queue);
            compute::scatter_if(
                keys.begin(), keys.end(), spare.begin(), flags.begin(), out.begin(), queue);
            return (spare.end() - 1).read(queue) + input.flags.back();
        };
        return std::min(select_by(zipped), select_by(scattered));
    }

    double sort() {
        const auto call = [&] { compute::sort(out.begin(), out.end(), queue); };
        const double seconds = measure(call, [&] { restore(out, keys); });
        check_sort(input, download(out, len));
        return seconds;
    }

    double pairs() {
        const auto call = [&] {
            compute::sort_by_key(out.begin(), out.end(), spare.begin(), queue);
        };
        const auto prepare = [&] {
            restore(out, keys);
            restore(spare, indices);
        };
        const double seconds = measure(call, prepare);
        check_pairs(input, download(out, len), download(spare, len));
        return seconds;
    }
};

int main(int argc, char** argv) { return run<Boost>(argc, argv); }
