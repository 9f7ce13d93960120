#pragma once

#include "host/results.hpp"
#include "kernels/core/cancel_gate.hpp"
#include "kernels/core/parallel.hpp"

namespace strew {

/// Runs work on the threads that the options allow, behind the caller's cancel gate or one for the options' stop token.
class ExecutionContext {
 public:
  explicit ExecutionContext(const Options& options)
      : threads_(options.backend == Backend::kReference ? 1 : options.threads) {
    if (options.stop.stop_possible()) own_gate_ = std::make_unique<CancelGate>(options.stop);
  }

  int count() const { return threads_.count(); }

  /// Throws Cancelled.
  void run(const std::function<void()>& work) {
    CancelGate* gate = CancelGate::current() != nullptr ? CancelGate::current() : own_gate_.get();
    try {
      threads_.run([&] {
        const CancelGate::Scope scope(gate);
        if (gate != nullptr) gate->wait();
        work();
      });
    } catch (const CancelGate::Stopped&) {
      throw Cancelled();
    }
  }

 private:
  Threads threads_;
  std::unique_ptr<CancelGate> own_gate_;
};

}  // namespace strew
