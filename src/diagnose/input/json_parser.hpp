#pragma once

#include <simdjson.h>

#include "diagnose/input/json_objects.hpp"
#include "diagnose/input/json_text.hpp"

// Only for the readers: simdjson is slow to compile.
namespace sb {

class JsonParser {
 public:
  explicit JsonParser(std::string file) : file_(std::move(file)) {}

  Location at(int line) const { return {file_, line}; }

  /// Good until the next call. Throws InputError.
  simdjson::dom::object parse(const JsonObject& source) {
    simdjson::dom::element root;
    if (parser_.parse(source.text.data(), source.text.size(), false).get(root) != simdjson::SUCCESS) {
      const std::string mended = with_quoted_constants(source.text);
      if (parser_.parse(mended).get(root) != simdjson::SUCCESS) {
        fail_on_syntax(mended, at(source.line));
      }
    }
    if (!root.is_object()) {
      throw InputError(at(source.line), "expected a JSON object");
    }
    return root.get_object().value_unsafe();
  }

 private:
  std::string file_;
  simdjson::dom::parser parser_;
};

}  // namespace sb
