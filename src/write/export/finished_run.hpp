#pragma once

#include "src/write/export/formats.hpp"

namespace strew::exports {

/// An output folder that files are added to. Other processes that would add to it wait their turn.
class FinishedRun {
 public:
  /// Throws InputError unless the folder is a sound strew output. `edited` rows need not fit the manifest's digest.
  FinishedRun(const std::filesystem::path& folder, bool edited);

  Source source() const { return {&scene_, &rows_, folder_}; }

  /// `write` makes a file under another name, which then takes the place of `name` in one step.
  std::filesystem::path add(std::string_view name,
                            const std::function<void(const std::filesystem::path&)>& write) const;

 private:
  /// A lock on the manifest, which every run replaces.
  class Hold {
   public:
    explicit Hold(const std::filesystem::path& folder);
    ~Hold();
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;

    bool is_current() const;

   private:
    std::filesystem::path path_;
    int descriptor_;
  };

  std::filesystem::path folder_;
  Hold hold_;
  model::Scene scene_;
  files::RowFile rows_;
};

}  // namespace strew::exports
