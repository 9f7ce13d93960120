#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace strew {

/// Lets other threads hold back or stop the parallel loops of one thread's work. They take effect between tasks.
class CancelGate {
 public:
  /// Thrown out of the loops once a stop is requested.
  struct Stopped : std::exception {};

  /// While it lasts, the calling thread's loops go by the pace, if there is one.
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

  /// The calling thread's, or null.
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
  bool owed_ = false;
  std::mutex mutex_;
  std::condition_variable_any changed_;
};

}  // namespace strew
