#pragma once

#include <nlohmann/json.hpp>
#include <optional>

// For the few files that read or write JSON themselves.
namespace sb {

using Json = nlohmann::json;

/// Bytes that are not UTF-8, as a program's output may hold, become U+FFFD.
template <class AnyJson>
std::string dump(const AnyJson& json, int indent = 0) {
  return json.dump(indent > 0 ? indent : -1, ' ', false, AnyJson::error_handler_t::replace);
}

template <class Value>
void put_field(Json& json, const char* name, const Value& value) {
  json[name] = value;
}

template <class Value>
void put_field(Json& json, const char* name, const std::optional<Value>& value) {
  if (value) {
    json[name] = *value;
  }
}

template <class Value>
void get_field(const Json& json, const char* name, Value& value) {
  if (const auto found = json.find(name); found != json.end() && !found->is_null()) {
    found->get_to(value);
  }
}

template <class Value>
void get_field(const Json& json, const char* name, std::optional<Value>& value) {
  if (json.contains(name)) {
    get_field(json, name, value.emplace());
  }
}

}  // namespace sb

#define SB_JSON_PUT(field) sb::put_field(json, #field, value.field);
#define SB_JSON_GET(field) sb::get_field(json, #field, value.field);

/// Maps a struct to an object with the named fields. Unset optionals are left out.
#define SB_JSON(Type, ...)                                               \
  inline void to_json(sb::Json& json, const Type& value) {               \
    json = sb::Json::object();                                           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(SB_JSON_PUT, __VA_ARGS__))  \
  }                                                                      \
  inline void from_json(const sb::Json& json, decltype(Type{})& value) { \
    std::ignore = json.get_ref<const sb::Json::object_t&>();             \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(SB_JSON_GET, __VA_ARGS__))  \
  }
