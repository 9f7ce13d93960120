// Reading a file in a child process, which sends back the mesh or the error.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <span>
#include <system_error>

#include "src/modules/assimp/formats.hpp"
#include "src/platform/process.hpp"

namespace strew::assimp {
namespace {

/// One end of the pipe. The same calls send a value at one end and receive it at the other.
class Channel {
 public:
  Channel(int descriptor, bool sends) : descriptor_(descriptor), sends_(sends) {}
  ~Channel() { ::close(descriptor_); }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// False once something did not get through.
  bool is_good() const { return good_; }

  void pass(std::string& error, MeshData& data) {
    pass_list(error);
    pass_list(data.mesh.vertices);
    pass_list(data.mesh.faces);
    pass_size(data.parts);
    for (model::Part& part : data.parts) {
      pass_list(part.group);
      pass_list(part.material);
    }
    pass_texts(data.files);
    pass_items(&data.coarseness, 1);
    pass_items(&data.y_up, 1);
    pass_items(&data.metres_per_unit, 1);
    pass_items(&data.has_looks, 1);
    pass_size(data.named);
    for (model::NamedFile& file : data.named) {
      pass_list(file.name);
      pass_list(file.path);
      pass_items(&file.is_image, 1);
    }
    pass_looks(data.looks);
  }

 private:
  void pass_looks(Looks& looks) {
    pass_size(looks.submeshes);
    for (Submesh& submesh : looks.submeshes) {
      pass_items(&submesh.style, 1);
      pass_list(submesh.vertices);
      pass_list(submesh.triangles);
    }
    pass_size(looks.images);
    for (Image& image : looks.images) {
      for (std::string* text : {&image.name, &image.type, &image.bytes}) pass_list(*text);
    }
    pass_texts(looks.materials);
    pass_texts(looks.warnings);
  }

  void pass_texts(std::vector<std::string>& texts) {
    pass_size(texts);
    for (std::string& text : texts) pass_list(text);
  }

  template <typename T>
  void pass_items(T* items, std::size_t count) {
    for (std::span rest = std::as_writable_bytes(std::span(items, count)); good_ && !rest.empty();) {
      const auto passed =
          sends_ ? ::write(descriptor_, rest.data(), rest.size()) : ::read(descriptor_, rest.data(), rest.size());
      if (passed < 0 && errno == EINTR) continue;
      good_ = passed > 0;
      if (good_) rest = rest.subspan(static_cast<std::size_t>(passed));
    }
  }

  template <typename List>
  void pass_size(List& list) {
    std::size_t size = list.size();
    pass_items(&size, 1);
    list.resize(good_ ? size : 0);
  }

  template <typename List>
  void pass_list(List& list) {
    pass_size(list);
    pass_items(list.data(), list.size());
  }

  int descriptor_;
  bool sends_;
  bool good_ = true;
};

/// Allows far more time and memory than a sound file of `size` bytes takes.
void limit_this_process(std::size_t size) {
  const auto limit = [](auto resource, rlim_t max) {
    const rlimit both{max, max};
    ::setrlimit(resource, &both);  // Fails only where the limit is lower already.
  };
  limit(RLIMIT_AS, platform::mapped_memory() + (rlim_t{4} << 30) + 1000 * size);
  limit(RLIMIT_CPU, 30 + size / 100'000);
  limit(RLIMIT_CORE, 0);
}

[[noreturn]] void read_as_child(int descriptor, std::size_t size, MeshData& data, const std::function<void()>& read) {
  for (int signal = 1; signal < NSIG; ++signal) static_cast<void>(std::signal(signal, SIG_DFL));
  std::set_terminate(std::abort);
  platform::die_with_parent();
  Channel parent(descriptor, true);
  if (descriptor != STDERR_FILENO) ::close(STDERR_FILENO);  // The parent tells of a failure.
  limit_this_process(size);
  std::string error;
  try {
    read();
  } catch (const std::bad_alloc&) {
    error = "takes far more memory to read than a sound file of its size";
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  if (!error.empty()) data = {};
  parent.pass(error, data);
  ::_exit(0);
}

}  // namespace

void read_isolated(std::size_t size, MeshData& data, const std::function<void()>& read) {
  std::array ends{-1, -1};
  const pid_t child = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  const std::error_code why(errno, std::generic_category());
  if (child == 0) read_as_child(ends[1], size, data, read);
  ::close(ends[1]);
  Channel from_child(ends[0], false);
  if (child < 0) throw std::runtime_error("cannot be read, since no process could be started: " + why.message());
  std::string error;
  from_child.pass(error, data);
  while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  if (!from_child.is_good())
    throw std::runtime_error("made the library that reads its format crash or hang; save it as glTF or OBJ");
  if (!error.empty()) throw std::runtime_error(error);
}

}  // namespace strew::assimp
