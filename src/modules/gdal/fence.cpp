#include "src/modules/gdal/fence.hpp"

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "src/modules/gdal/library.hpp"
#include "src/platform/process.hpp"

namespace strew::gdal {
namespace {

CPLHTTPResult* refuse_request(const char* address, CSLConstList options, GDALProgressFunc /*progress*/,
                              void* /*progress_data*/, CPLHTTPFetchWriteFunc /*write*/, void* /*write_data*/,
                              void* /*own_data*/) {
  auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
  if (CSLFetchNameValue(options, "CLOSE_PERSISTENT") != nullptr) return result;
  result->nStatus = 1;
  result->pszErrBuf = CPLStrdup(address);
  CPLError(CE_Failure, CPLE_AppDefined, "it refers to %s", address);
  return result;
}

/// A thread's own settings win over the process's and the environment's.
void restrict_drivers() {
  CPLHTTPPushFetchCallback(refuse_request, nullptr);
  CPLSetThreadLocalConfigOption("CPL_VSIL_CURL_ALLOWED_FILENAME", "none");
  CPLSetThreadLocalConfigOption("CPL_ALLOW_VSISTDIN", "NO");
  CPLSetThreadLocalConfigOption("GDAL_HTTP_MAX_RETRY", "0");
  CPLSetThreadLocalConfigOption("GDAL_VRT_ENABLE_PYTHON", "NO");
  CPLSetThreadLocalConfigOption("GML_DOWNLOAD_WFS_SCHEMA", "NO");
  CPLSetThreadLocalConfigOption("GML_DOWNLOAD_SCHEMA", "NO");
  CPLSetThreadLocalConfigOption("GML_SKIP_RESOLVE_ELEMS", "ALL");
  CPLSetThreadLocalConfigOption("OGR_SQLITE_LOAD_EXTENSIONS", "");
  // GDAL's pool of threads is the whole process's: it would be outside the fence, or be shut in for good.
  CPLSetThreadLocalConfigOption("GDAL_NUM_THREADS", "1");
  CPLSetThreadLocalConfigOption("VRT_NUM_THREADS", "1");
}

/// Fixes the options by which the environment could change what a file reads as.
void set_reading_options() {
  CPLSetThreadLocalConfigOption("GTIFF_REPORT_COMPD_CS", "YES");
  CPLSetThreadLocalConfigOption("OGR_ARC_STEPSIZE", "1");
  CPLSetThreadLocalConfigOption("OGR_GEOJSON_DATE_AS_STRING", "YES");
}

/// Does `work` with the features off that the environment or the calling program may switch on at any time.
void do_restricted(const std::function<void()>& work) {
  // SPATIALITE_SECURITY gives SQL the functions that read and write files.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): strew never changes the environment.
  CPLSetThreadLocalConfigOption("SPATIALITE_LOAD", std::getenv("SPATIALITE_SECURITY") != nullptr ? "NO" : nullptr);
  // PROJ would choose transformations whose grids it has to download. GDAL has only one switch for all threads.
  const bool downloads = OSRGetPROJEnableNetwork() != 0;
  if (downloads) OSRSetPROJEnableNetwork(FALSE);
  work();
  if (downloads) OSRSetPROJEnableNetwork(TRUE);
}

/// Never destroyed, since datasets may be closed while the process ends.
class FencedThread {
 public:
  /// A forked child has none of its parent's threads, so it gets its own.
  static FencedThread& of_this_process() {
    static std::atomic<FencedThread*> current = nullptr;
    FencedThread* known = current;
    if (known != nullptr && known->process_ == getpid()) return *known;
    auto made = std::make_unique<FencedThread>();
    return current.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

  void run(const std::function<void()>& work) {
    if (is_inside) {
      work();
      return;
    }
    const std::scoped_lock turn(callers_);
    if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
    std::unique_lock lock(mutex_);
    work_ = &work;
    changed_.notify_one();
    changed_.wait(lock, [&] { return work_ == nullptr; });
  }

 private:
  [[noreturn]] void serve() {
    is_inside = true;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);  // The process's handlers must not run inside the fence.
    // No setting of GDAL's reaches the clients of databases, or the libraries under the drivers.
    platform::forbid_sockets_and_programs();
    restrict_drivers();
    set_reading_options();
    for (std::unique_lock lock(mutex_);; changed_.notify_one()) {
      changed_.wait(lock, [&] { return work_ != nullptr; });
      do_restricted(*work_);
      work_ = nullptr;
    }
  }

  static inline thread_local bool is_inside = false;
  pid_t process_ = getpid();
  std::mutex callers_;
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* work_ = nullptr;
  std::thread thread_;
};

}  // namespace

void run_fenced(const std::function<void()>& work) { FencedThread::of_this_process().run(work); }

}  // namespace strew::gdal
