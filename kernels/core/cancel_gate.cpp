#include "kernels/core/cancel_gate.hpp"

#include <utility>

namespace strew {
namespace {

thread_local CancelGate* current_gate = nullptr;

}  // namespace

CancelGate::Scope::Scope(CancelGate* gate) : outer_(std::exchange(current_gate, gate)) {}

CancelGate::Scope::~Scope() { current_gate = outer_; }

CancelGate* CancelGate::current() { return current_gate; }

void CancelGate::release() {
  {
    const std::scoped_lock lock(mutex_);
    held_ = false;
    owed_ = true;
  }
  changed_.notify_all();
}

void CancelGate::wait() {
  if (may_go_on()) return;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop_, [&] { return owed_ || !held_; });
  owed_ = false;
  if (stop_.stop_requested()) throw Stopped();
}

}  // namespace strew
