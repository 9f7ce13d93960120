// How Python calls into strew: without the GIL, heeding signals, and safely across forks.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>

namespace strew::python {

/// Does the work on a thread of its own, while the caller's lets go of the GIL and runs signal handlers. If one raises,
/// as on Ctrl-C, the token is stopped, as are the work's parallel loops, and that exception is thrown once it has
/// ended. `meanwhile` runs as often as the handlers could, with the GIL, and what it throws stops the work likewise.
void call(const std::function<void(const std::stop_token&)>& work, const std::function<void()>& meanwhile = {});

/// Does work that is too short to need stopping on the caller's own thread, without the GIL.
void call_briefly(const std::function<void()>& work);

/// As `call`, for work that returns something and takes no token.
template <typename Work>
auto result_of(const Work& work) {
  std::optional<decltype(work())> result;
  call([&](const std::stop_token& /*stop*/) { result.emplace(work()); });
  return std::move(result).value();  // NOLINT(bugprone-unchecked-optional-access): `call` throws unless the work ended.
}

/// Makes os.fork wait for the calls in hand and end oneTBB's threads. A child would inherit their locks without them.
void guard_forks();

}  // namespace strew::python
