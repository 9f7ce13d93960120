// Cooperative pausing and cancellation of parallel loops.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace strew {

/// Lets other threads pause or stop the parallel loops of one thread's work. A pause or stop takes effect between
/// tasks.
class CancelGate {
 public:
  /// Thrown out of the loops once a stop is requested.
  struct Stopped : std::exception {};

  /// While a Scope lives, the calling thread's loops obey `gate`, which may be null.
  class Scope {
   public:
    explicit Scope(CancelGate* gate);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    CancelGate* outer_;
  };

  explicit CancelGate(std::stop_token stop, bool held = false) : stop_(std::move(stop)), held_(held) {}

  /// The calling thread's gate, or null.
  static CancelGate* current();

  /// Each release lets some work through, however soon the next hold comes.
  void release();
  void hold() { held_ = true; }

  bool may_go_on() const { return !held_ && !stop_.stop_requested(); }

  /// Returns once work may go on.
  void wait();

 private:
  std::stop_token stop_;
  std::atomic<bool> held_;
  bool owed_ = false;  // A release has not yet let any work through.
  std::mutex mutex_;
  std::condition_variable_any changed_;
};

}  // namespace strew
