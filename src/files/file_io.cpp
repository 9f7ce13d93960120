#include "src/files/file_io.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

namespace strew::files {

std::string read_file(const std::filesystem::path& path, const Location& named_at) {
  const auto unreadable = [&](const std::string& why) {
    return InputError(named_at, "cannot read " + path.string() + ": " + why);
  };
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) throw unreadable("it is a folder");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw unreadable(std::generic_category().message(errno));
  // A pipe has no size, and a file may grow, so read until the end whatever the size says.
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  const std::size_t step = error ? 65536 : size + 1;
  std::string bytes;
  while (stream) {
    const std::size_t start = bytes.size();
    bytes.resize(start + step);
    stream.read(&bytes[start], static_cast<std::streamsize>(step));
    bytes.resize(start + static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.bad()) throw unreadable(std::generic_category().message(errno));
  return bytes;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

void OutputFile::write_at(std::size_t offset, std::string_view bytes) {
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

void OutputFile::overwrite_start(std::string_view bytes) { write_at(0, bytes); }

void OutputFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.append(bytes);
  file.close();
}

}  // namespace strew::files
