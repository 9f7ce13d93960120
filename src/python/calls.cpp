#include "src/python/calls.hpp"

#include <nanobind/nanobind.h>
#include <oneapi/tbb/global_control.h>

#include <future>
#include <thread>

#include "kernels/core/cancel_gate.hpp"

namespace strew::python {
namespace {

namespace nb = nanobind;

constexpr std::chrono::milliseconds kBetweenSignalChecks(20);

/// The GIL guards this, so that a child inherits no lock of ours.
struct Traffic {
  int calls = 0;
  int forks = 0;
  tbb::task_scheduler_handle scheduler;  // Keeps the threads from one call to the next.
};

Traffic& traffic() {
  static auto* const the_traffic = new Traffic;  // Daemon threads may outlive static objects.
  return *the_traffic;
}

void wait_until_none(const int& count) {
  while (count > 0) {
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

class CallInHand {
 public:
  CallInHand() {
    wait_until_none(traffic().forks);
    if (!traffic().scheduler) traffic().scheduler = tbb::task_scheduler_handle(tbb::attach{});
    ++traffic().calls;
  }
  ~CallInHand() { --traffic().calls; }
  CallInHand(const CallInHand&) = delete;
  CallInHand& operator=(const CallInHand&) = delete;
};

void before_fork() {
  ++traffic().forks;
  wait_until_none(traffic().calls);
  // This fails if another library is using oneTBB too. The child then places on its calling thread alone.
  tbb::finalize(traffic().scheduler, std::nothrow);
}

}  // namespace

void call(const std::function<void(const std::stop_token&)>& work, const std::function<void()>& meanwhile) {
  const CallInHand in_hand;
  std::packaged_task<void(const std::stop_token&)> task([&](const std::stop_token& stop) {
    CancelGate gate(stop);
    const CancelGate::Scope scope(&gate);
    work(stop);
  });
  std::future<void> outcome = task.get_future();
  std::jthread thread(std::move(task));
  const auto has_ended = [&] {
    const nb::gil_scoped_release released;
    if (outcome.wait_for(kBetweenSignalChecks) != std::future_status::ready) return false;
    thread.join();
    return true;
  };
  try {
    while (!has_ended()) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (meanwhile) meanwhile();
    }
  } catch (...) {
    thread.request_stop();
    while (!has_ended()) {
    }
    throw;
  }
  outcome.get();
}

void call_briefly(const std::function<void()>& work) {
  const CallInHand in_hand;
  const nb::gil_scoped_release released;
  work();
}

void guard_forks() {
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("before") = nb::cpp_function(before_fork),
      nb::arg("after_in_parent") = nb::cpp_function([] { --traffic().forks; }),
      nb::arg("after_in_child") = nb::cpp_function([] { traffic().forks = 0; }));
}

}  // namespace strew::python
