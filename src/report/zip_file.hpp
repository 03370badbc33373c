#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "os/output_file.hpp"

namespace sb {

/// A zip archive whose members are made and compressed piece by piece, on several threads.
class ZipFile {
 public:
  explicit ZipFile(const std::filesystem::path& path);

  void add(const std::string& name, const std::string& text);
  /// `text_of` gives each piece, of about a megabyte at most.
  void add(const std::string& name, std::size_t pieces,
           const std::function<std::string(std::size_t)>& text_of);
  void finish();

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  os::OutputFile file_;
  std::unique_ptr<void, int (*)(void*)> archive_;
};

}  // namespace sb
