#include "host/run/field_sampler.hpp"

#include "host/compile/bvh_builder.hpp"
#include "host/compile/ground_constraints.hpp"
#include "kernels/rules/floors.hpp"
#include "kernels/rules/pose.hpp"

namespace strew {

FieldSampler::FieldSampler(const compile::ScenePlan& plan, world::Solver& solver, std::uint64_t seed,
                           std::span<const model::FieldId> ids)
    : plan_(&plan), solver_(&solver), any_floor_(compile::any_floor(arena_, plan.ground().rules)) {
  compile::FieldCompiler compiler(plan.scene(), arena_);
  for (const model::FieldId id : ids) programs_.push_back(compiler.add(id));
  fields_ = compiler.finish();
  fields_.seed = rules::noise_seed(seed);
  links_ = compiler.links();
  targets_.assign(fields_.targets.begin(), fields_.targets.end());
  fields_.targets = compile::view_of(targets_);
  reads_floor_ = std::ranges::any_of(fields_.ops, &rules::FieldOp::reads_floor);
  for (std::size_t target = 0; target < links_.layers.size(); ++target) {
    const std::optional<std::size_t> layer = links_.layers[target];
    if (!layer) continue;
    double reach = 0;
    for (const rules::FieldOp& op : fields_.ops) {
      if (op.kind == rules::FieldOp::Kind::kDistance && op.first == target) reach = std::max(reach, op.a);
    }
    measured_.push_back({target, *layer, ticks_over(reach) + plan.localities()[*layer].outer});
  }
}

rules::Box FieldSampler::core_for(const Measured& measured, const rules::Box& box) const {
  return solver_->homes_reaching(measured.layer, grown(box, measured.reach));
}

double FieldSampler::bytes_for(const rules::Box& box) const {
  double bytes = compile::raster_bytes_per_area(plan_->scene()) * area_of(box);
  for (const Measured& measured : measured_) {
    if (plan_->localities()[measured.layer].local)
      bytes += solver_->cost(measured.layer, core_for(measured, box), Backend::kCpu).solving;
  }
  return bytes;
}

/// The objects of the halo may be wrong, but none of them is in reach of the box.
void FieldSampler::place(Measured& measured, const rules::Box& box) {
  Solved solved = solver_->solve(measured.layer, core_for(measured, box));
  solved.fetch();
  const rules::Footprints& footprints = plan_->footprints();
  std::vector<rules::Body> bodies;
  for (const Placement& placement : solved.outcome.placements.span()) {
    bodies.push_back(rules::body_of(
        footprints, rules::candidate_of_final_draw(solved.plan.rules, placement.slot, placement.draw).candidate));
  }
  measured.bodies = {};
  measured.is_whole = !plan_->localities()[measured.layer].local;
  targets_[measured.target].bodies = compile::build_bvh(measured.bodies, bodies, [&](const rules::Body& body) {
    return rules::box_about(body.at, rules::ticks_beyond(rules::outer_radius(footprints, body)));
  });
}

void FieldSampler::look_at(const rules::Box& box) {
  const compile::Sight sight{grown(box, 1), {}};
  in_sight_ = {};
  ground_ = reads_floor_ ? compile::ground_about(in_sight_, plan_->scene(), plan_->ground(), sight) : rules::Ground();
  fields_.rasters = compile::compile_rasters(in_sight_, plan_->scene(), links_, sight);
  for (Measured& measured : measured_) {
    if (!measured.is_whole) place(measured, box);
  }
}

double FieldSampler::value(std::size_t i, rules::Position at) const {
  const rules::Floor floor = reads_floor_ ? rules::choose_floor(ground_, any_floor_, at, {}) : rules::Floor();
  return rules::value_of(fields_, plan_->footprints(), programs_[i], at, floor);
}

}  // namespace strew
