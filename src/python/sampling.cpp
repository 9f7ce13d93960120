// The sampler. strew/_sampler.py has checked every array that comes here.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "src/include/strew/sampler.hpp"
#include "src/python/arrays.hpp"
#include "src/python/calls.hpp"

namespace strew::python {
namespace {

/// The arrays of a `strew.Samples`, whose views keep them alive.
void make_sample_arrays(SampleArrays* arrays, const View* poses, const View* valid, const View* asset,
                        const View* scale, const View* ok) {
  const auto start = [](const View* view) {
    return view != nullptr ? const_cast<void*>(view->array.data()) : nullptr;  // NOLINT(*-const-cast): it is writable.
  };
  std::construct_at(arrays, SampleArrays{static_cast<float*>(start(poses)), static_cast<std::uint8_t*>(start(valid)),
                                         static_cast<std::int32_t*>(start(asset)), static_cast<float*>(start(scale)),
                                         static_cast<std::uint8_t*>(start(ok))});
}

SeedList seed_list_of(const View& view) {
  SeedList seeds;
  seeds.data = view.array.data();
  seeds.size = view.array.size();
  seeds.item_bytes = static_cast<int>(view.array.itemsize());
  seeds.is_signed = view.array.dtype().code == static_cast<std::uint8_t>(nb::dlpack::dtype_code::Int);
  seeds.on_device = view.is_on_device();
  return seeds;
}

SceneMask scene_mask_of(const View* view) {
  return view != nullptr ? SceneMask{static_cast<const std::uint8_t*>(view->array.data()), view->is_on_device()}
                         : SceneMask{};
}

/// A sampler that Ctrl-C can stop. A stop token stays stopped, so the sampler is made again after that.
class StoppableSampler {
 public:
  StoppableSampler(Scene scene, std::optional<int> device, bool scalar_first, bool by_asset, int threads)
      : scene_(std::move(scene)),
        options_{device, scalar_first ? QuaternionOrder::kWxyz : QuaternionOrder::kXyzw,
                 by_asset ? ColumnsBy::kAsset : ColumnsBy::kLayer, threads} {
    use([](Sampler& /*sampler*/) {});
  }

  /// The layer and the asset of each.
  const std::vector<std::pair<int, int>>& columns() const { return columns_; }
  nb::list warnings() const { return texts_of(warnings_); }

  void sample_on_cpu(const View& seeds, const SampleArrays& out, const View* mask) {
    use([&](Sampler& sampler) { sampler.sample(seed_list_of(seeds), out, scene_mask_of(mask)); });
  }

  /// This only gives the stream work, so it needs no thread of its own.
  void sample_on_gpu(const View& seeds, const SampleArrays& out, const View* mask, std::uintptr_t stream,
                     cuda::LastWrite& last_write) {
    last_write.hold_back(stream_at(stream));
    call_briefly([&] { sampler_->sample(seed_list_of(seeds), out, scene_mask_of(mask), stream_at(stream)); });
    last_write.mark(stream_at(stream));
  }

 private:
  void use(const std::function<void(Sampler&)>& work) {
    if (stop_.stop_requested()) {
      sampler_.reset();
      stop_ = {};
    }
    call([&](const std::stop_token& interrupt) {
      const std::stop_callback pass_on(interrupt, [&] { stop_.request_stop(); });
      if (!sampler_) make_sampler();
      work(*sampler_);
    });
  }

  void make_sampler() {
    options_.stop = stop_.get_token();
    sampler_ = std::make_unique<Sampler>(scene_, options_);
    warnings_ = sampler_->warnings();
    columns_.clear();
    for (const SampleColumn& column : sampler_->columns()) columns_.emplace_back(column.layer, column.asset);
  }

  Scene scene_;
  SamplerOptions options_;
  std::stop_source stop_;
  std::unique_ptr<Sampler> sampler_;
  std::vector<std::pair<int, int>> columns_;
  std::vector<std::string> warnings_;
};

}  // namespace

void bind_sampling(const nb::module_& module) {
  const auto given = nb::arg();
  const auto maybe = nb::arg().none();
  nb::class_<SampleArrays>(module, "SampleArrays")
      .def("__init__", make_sample_arrays, maybe, maybe, maybe, maybe, maybe);
  nb::class_<StoppableSampler>(module, "Sampler")
      .def(nb::init<Scene, std::optional<int>, bool, bool, int>(), given, maybe, given, given, given)
      .def_prop_ro("columns", &StoppableSampler::columns)
      .def_prop_ro("warnings", &StoppableSampler::warnings)
      .def("sample_on_cpu", &StoppableSampler::sample_on_cpu, given, given, maybe)
      .def("sample_on_gpu", &StoppableSampler::sample_on_gpu, given, given, maybe, given, given);
}

}  // namespace strew::python
