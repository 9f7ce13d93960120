#include "host/run/retries.hpp"

namespace strew {
namespace {

bool keeps_required_layers(Job& job, std::size_t end) {
  const std::vector<model::Layer>& layers = job.plan().scene().layers;
  bool failed = false;
  const RowSink sink = [&](const RowBlock& block) {
    failed = failed || (!block.refusals.empty() && layers[block.refusals[0].layer].required);
  };
  while (!failed && job.layers_done() < end) job.advance(sink);
  return !failed;
}

}  // namespace

std::uint32_t retry_that_stands(const model::Scene& scene, Options options, const Tuning& tuning,
                                const std::shared_ptr<compile::ScenePlan>& plan) {
  std::size_t end = scene.layers.size();
  while (end > 0 && (!scene.layers[end - 1].required || scene.layers[end - 1].saturates())) --end;
  options.window.reset();
  std::uint32_t retry = 0;
  for (; end > 0 && retry < scene.retries; ++retry) {
    Job job(scene, options, tuning, plan, retry);
    if (keeps_required_layers(job, end)) break;
  }
  return retry;
}

}  // namespace strew
