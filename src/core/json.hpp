#pragma once

#include <concepts>
#include <nlohmann/json.hpp>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/error.hpp"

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
void get_value(const Json& json, Value& value) {
  json.get_to(value);
}

/// The library would cast any number, and so read 0.5 or 4294967296 as the return code 0.
template <std::signed_integral Integer>
void get_value(const Json& json, Integer& value) {
  const bool fits = json.is_number_unsigned()
                        ? std::in_range<Integer>(json.get<std::uint64_t>())
                        : json.is_number_integer() && std::in_range<Integer>(json.get<std::int64_t>());
  if (!fits) {
    throw InputError("expected a whole number that fits its field");
  }
  json.get_to(value);
}

inline void get_value(const Json& json, std::vector<int>& values) {
  values.clear();
  for (const Json& item : json.get_ref<const Json::array_t&>()) {
    get_value(item, values.emplace_back());
  }
}

/// An enumeration must be there, since its default would stand for a pass.
template <class Value>
void get_field(const Json& json, const char* name, Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    json.at(name).get_to(value);
  } else if (const auto found = json.find(name); found != json.end() && !found->is_null()) {
    get_value(*found, value);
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
