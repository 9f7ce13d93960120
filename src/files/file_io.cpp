#include "src/files/file_io.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cassert>
#include <cerrno>
#include <system_error>
#include <utility>

#include "src/files/words.hpp"

namespace strew::files {

namespace {

InputError unreadable(const std::filesystem::path& path, const Location& named_at,
                      const std::string& why = std::generic_category().message(errno)) {
  return {named_at, "cannot read " + path.string() + ": " + why};
}

constexpr std::size_t kStreamPart = 1 << 16;

/// How long to wait for a writer to open a pipe. A writer that has the pipe open may take any time.
constexpr int kWriterWaitMilliseconds = 500;

/// Checks a file's kind before it is opened, since opening a device can block or have side effects.
struct stat status_of(const std::filesystem::path& path, const Location& named_at) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw unreadable(path, named_at);
  if (S_ISDIR(status.st_mode)) throw unreadable(path, named_at, "it is a folder");
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
    throw unreadable(path, named_at, "it is a device or a socket, not a file");
  return status;
}

}  // namespace

InputStream::InputStream(std::filesystem::path path, Location named_at, std::uint64_t max)
    : path_(std::move(path)), named_at_(std::move(named_at)), max_bytes_(max) {
  const struct stat status = status_of(path_, named_at_);
  is_pipe_ = S_ISFIFO(status.st_mode);
  size_ = is_pipe_ ? 0 : static_cast<std::uint64_t>(status.st_size);
  if (size_ > max_bytes_) throw unreadable(path_, named_at_, "it is " + over_the_limit(max_bytes_));
  descriptor_ = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor_ < 0) throw unreadable(path_, named_at_);
  pollfd ready{descriptor_, POLLIN, 0};
  if (is_pipe_) ::poll(&ready, 1, kWriterWaitMilliseconds);
  ::fcntl(descriptor_, F_SETFL, 0);
}

InputStream::~InputStream() { ::close(descriptor_); }

bool InputStream::read_more(std::string& onto) {
  const std::size_t start = onto.size();
  std::size_t end = start;
  onto.resize(start + kStreamPart);
  while (end < onto.size() && !has_ended_) {
    const ssize_t got = ::read(descriptor_, &onto[end], onto.size() - end);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw unreadable(path_, named_at_);
    has_ended_ = got == 0;
    end += static_cast<std::size_t>(got);
  }
  onto.resize(end);
  read_ += end - start;
  if (read_ > max_bytes_) throw unreadable(path_, named_at_, "it is " + over_the_limit(max_bytes_));
  if (read_ == 0 && is_pipe_) throw unreadable(path_, named_at_, "it is a pipe that nothing writes to");
  return end > start;
}

std::string read_file(const std::filesystem::path& path, const Location& named_at, std::uint64_t max) {
  InputStream stream(path, named_at, max);
  std::string bytes;
  bytes.reserve(stream.size() + kStreamPart);
  while (stream.read_more(bytes)) {
  }
  return bytes;
}

InputFile::InputFile(std::filesystem::path path, Location named_at)
    : path_(std::move(path)), named_at_(std::move(named_at)) {
  const struct stat status = status_of(path_, named_at_);
  if (S_ISFIFO(status.st_mode)) throw unreadable(path_, named_at_, "it is a pipe, not a file");
  size_ = static_cast<std::uint64_t>(status.st_size);
  descriptor_ = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) throw unreadable(path_, named_at_);
}

InputFile::~InputFile() { ::close(descriptor_); }

void InputFile::read(std::uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t got = ::pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw unreadable(path_, named_at_);
    if (got == 0) throw unreadable(path_, named_at_, "it ends too soon");
    offset += static_cast<std::uint64_t>(got);
    into = into.subspan(static_cast<std::size_t>(got));
  }
}

std::string InputFile::text(std::uint64_t offset, std::uint64_t max) const {
  std::string bytes(std::min(max, size_ - std::min(offset, size_)), '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void InputFile::for_each_part(std::uint64_t first, const std::function<void(std::string_view)>& visit) const {
  constexpr std::uint64_t kPart = 1 << 20;
  for (; first < size_; first += kPart) visit(text(first, kPart));
}

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail();
}

OutputFile::OutputFile(std::filesystem::path path, std::uint64_t kept)
    : path_(std::move(path)), descriptor_(-1), size_(kept) {
  if (::truncate(path_.c_str(), static_cast<off_t>(kept)) == 0)
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor_ < 0) fail();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

void OutputFile::write_at(std::size_t offset, std::string_view bytes) {
  assert(descriptor_ >= 0);
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail();
    offset += static_cast<std::size_t>(written);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::append(std::string_view bytes) {
  write_at(size_, bytes);
  size_ += bytes.size();
}

void OutputFile::overwrite_start(std::string_view bytes) {
  assert(bytes.size() <= size_);
  write_at(0, bytes);
}

void OutputFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.append(bytes);
  file.close();
}

}  // namespace strew::files
