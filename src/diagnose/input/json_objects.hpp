#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

namespace sb {

/// The text of one JSON object, or a `null` in its place. simdjson may read past its end.
struct JsonObject {
  std::string_view text;
  int line = 0;
};

/// Each thread has one. Both methods may throw InputError.
class ObjectReader {
 public:
  virtual ~ObjectReader() = default;

  /// Runs beside the other readers, so it must keep what it finds to itself.
  virtual void parse(const JsonObject& object) = 0;
  /// Hands over what was parsed since the last call. These calls come one at a time, in the file's order.
  virtual void commit() = 0;
};

/// Reads a file of JSON objects: one a line, pretty-printed, or in an array. It may be a pipe. Lines are
/// taken a batch at a time, so that a large file is never in memory. Throws InputError.
void read_objects(const std::filesystem::path& path,
                  const std::function<std::unique_ptr<ObjectReader>()>& make_reader);

}  // namespace sb
