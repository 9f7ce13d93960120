#include <deque>
#include <thread>
#include <utility>

#include "host/run/job.hpp"
#include "src/include/strew/strew.hpp"

namespace strew {

/// The job runs on its own thread, so `step` never depends on how long one of its tasks takes.
class Stepper::State {
 public:
  State(Scene scene, Options options)
      : scene_(std::move(scene)),
        on_progress_(std::move(options.on_progress)),
        stop_with_caller_(options.stop, [this] { stop_.request_stop(); }),
        gate_(stop_.get_token(), true),
        thread_([this, own = std::move(options)]() mutable { work(std::move(own)); }) {}

  ~State() {
    stop_.request_stop();
    thread_.join();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  bool step(std::chrono::nanoseconds budget) {
    const auto end =
        std::chrono::steady_clock::now() + std::min<std::chrono::nanoseconds>(budget, std::chrono::years(1));
    gate_.release();
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, end, [&] { return ended_ || stop_.stop_requested(); });
    gate_.hold();
    if (failure_) std::rethrow_exception(failure_);
    if (!ended_ && stop_.stop_requested()) throw Cancelled();
    const bool more = !ended_;
    lock.unlock();
    if (on_progress_) on_progress_(progress());
    return more;
  }

  Progress progress() const {
    const std::scoped_lock lock(mutex_);
    return progress_;
  }

  void cancel() { stop_.request_stop(); }

  Result take() {
    std::unique_lock lock(mutex_);
    const std::deque<Result> pieces = std::exchange(pieces_, {});
    Result taken{.rows = {}, .refusals = {}, .summary = summary_};
    lock.unlock();
    for (const Result& piece : pieces) {
      taken.rows.insert(taken.rows.end(), piece.rows.begin(), piece.rows.end());
      taken.attributes.insert(taken.attributes.end(), piece.attributes.begin(), piece.attributes.end());
      taken.refusals.insert(taken.refusals.end(), piece.refusals.begin(), piece.refusals.end());
    }
    return taken;
  }

 private:
  void work(Options options) {
    options.stop = {};
    // With every core busy, the system can take several milliseconds to wake the caller.
    if (options.threads == 0) options.threads = std::max(Threads(0).count() - 1, 1);
    options.on_progress = [this](const Progress& progress) {
      const std::scoped_lock lock(mutex_);
      const double done = std::max(progress.done, progress_.done);
      progress_ = progress;
      progress_.done = done;
    };
    Summary summary;
    std::exception_ptr failure;
    try {
      const CancelGate::Scope scope(&gate_);
      Job job(scene_.model(), std::move(options));
      job.run_to_end([this](const RowBlock& block) {
        Result piece{{block.rows.begin(), block.rows.end()},
                     {block.refusals.begin(), block.refusals.end()},
                     {},
                     {block.attributes.begin(), block.attributes.end()}};
        const std::scoped_lock lock(mutex_);
        pieces_.push_back(std::move(piece));
      });
      summary = job.summary();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    summary_ = std::move(summary);
    failure_ = failure;
    if (!failure) progress_.done = 1;
    ended_ = true;
    changed_.notify_all();
  }

  Scene scene_;
  std::function<void(const Progress&)> on_progress_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> stop_with_caller_;
  CancelGate gate_;

  mutable std::mutex mutex_;  // For all from here to the thread. No one holds it for long.
  std::condition_variable changed_;
  Progress progress_;
  std::deque<Result> pieces_;
  Summary summary_;
  std::exception_ptr failure_;
  bool ended_ = false;

  std::thread thread_;
};

Stepper::Stepper(const Scene& scene, Options options) : state_(std::make_unique<State>(scene, std::move(options))) {}
Stepper::~Stepper() = default;
Stepper::Stepper(Stepper&& other) noexcept = default;
Stepper& Stepper::operator=(Stepper&& other) noexcept = default;

bool Stepper::step(std::chrono::nanoseconds budget) { return state_->step(budget); }
Progress Stepper::progress() const { return state_->progress(); }
void Stepper::cancel() { state_->cancel(); }
Result Stepper::take() { return state_->take(); }

}  // namespace strew
