#include "diagnose/input/json_objects.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "diagnose/input/json_text.hpp"
#include "diagnose/json_strings.hpp"
#include "diagnose/parallel.hpp"
#include "os/file_descriptor.hpp"

namespace sb {
namespace {

constexpr std::size_t batch_bytes = 512 << 10;
/// For a line, and for a file that is not one object a line.
constexpr std::size_t size_limit = 256 << 20;
constexpr std::size_t padding = 64;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

struct Batch {
  std::size_t number = 0;
  std::string buffer;
  std::vector<JsonObject> objects;
};

std::string_view cleaned(std::string_view text) {
  return trim(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
}

/// Cuts a file into batches of whole objects.
class Source {
 public:
  explicit Source(const std::filesystem::path& path) : location_{path.string(), 1} {
    file_ = os::FileDescriptor(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot be opened"));
    const std::size_t size = read_lines(rest_, 0);
    rest_.resize(size);
    if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF")) {
      throw InputError({location_.file}, "is in UTF-16; save it as UTF-8");
    }
    const std::string_view text = cleaned(rest_);
    const std::string_view first_line = trim(text.substr(0, text.find('\n')));
    one_a_line_ = text.empty() || (first_line.starts_with('{') && first_line.ends_with('}') &&
                                   object_length(first_line) == first_line.size());
  }

  bool is_short() const { return ended_; }

  bool next(Batch& batch) {
    batch.objects.clear();
    batch.buffer.resize(std::max(batch.buffer.size(), rest_.size()));
    std::ranges::copy(rest_, batch.buffer.begin());
    std::size_t size = read_lines(batch.buffer, rest_.size());
    while (!one_a_line_ && !ended_) {
      size = read_lines(batch.buffer, size);
    }
    std::string_view text(batch.buffer.data(), size);
    const std::size_t whole = ended_ ? size : text.rfind('\n') + 1;
    rest_ = text.substr(whole);
    text = text.substr(0, whole);
    if (one_a_line_) {
      split_lines(text, batch.objects);
    } else {
      split_document(text, batch.objects);
    }
    return size > 0;
  }

 private:
  template <class Number>
  Number checked(Number result, std::string_view action) const {
    try {
      return os::checked(result, action);
    } catch (const std::system_error& error) {
      throw InputError({location_.file}, error.what());
    }
  }

  /// Adds to the first `size` bytes of `buffer` until a line has ended, and gives the new size.
  std::size_t read_lines(std::string& buffer, std::size_t size) {
    const std::size_t wanted = size + batch_bytes / 2;
    bool line_ended = false;
    buffer.resize(std::max(buffer.size(), size + padding));
    while (!ended_ && (size < wanted || !line_ended)) {
      if (size > size_limit) {
        throw InputError(location_,
                         fmt::format("an object is larger than the limit of {} MiB", size_limit >> 20));
      }
      buffer.resize(std::max(buffer.size(), size + batch_bytes + padding));
      const std::size_t count = checked(read(file_.get(), &buffer[size], batch_bytes), "cannot be read");
      line_ended = line_ended || std::string_view(&buffer[size], count).find('\n') != std::string_view::npos;
      ended_ = count == 0;
      size += count;
    }
    return size;
  }

  void split_lines(std::string_view text, std::vector<JsonObject>& objects) {
    for (; !text.empty(); ++location_.line) {
      const std::size_t end = std::min(text.find('\n'), text.size() - 1);
      if (const std::string_view line = cleaned(text.substr(0, end + 1)); !line.empty()) {
        objects.push_back({line, location_.line});
      }
      text.remove_prefix(end + 1);
    }
  }

  void split_document(std::string_view text, std::vector<JsonObject>& objects) {
    int open_arrays = 0;
    while (!text.empty()) {
      std::size_t length = 1;
      if (text.front() == '{') {
        length = object_length(text);
        objects.push_back({text.substr(0, length), location_.line});
      } else if (text.front() == '[' || text.front() == ']') {
        open_arrays += text.front() == '[' ? 1 : -1;
      } else if (text.starts_with("null")) {
        length = 4;
        objects.push_back({text.substr(0, length), location_.line});
      } else if (text.starts_with(byte_order_mark)) {
        length = byte_order_mark.size();
      } else if (text.find_first_of(", \t\r\n") != 0) {
        throw InputError(location_,
                         fmt::format("expected a JSON object, and found '{}'",
                                     valid_utf8(printable(text.substr(
                                         0, std::min<std::size_t>(text.find_first_of("\r\n"), 30))))));
      }
      location_.line += static_cast<int>(std::ranges::count(text.substr(0, length), '\n'));
      text.remove_prefix(length);
    }
    if (open_arrays != 0 &&
        (objects.empty() || objects.back().text.ends_with('}') || objects.back().text == "null")) {
      throw InputError(location_, "is cut off: the array does not end");
    }
  }

  Location location_;
  os::FileDescriptor file_;
  std::string rest_;
  bool one_a_line_ = true;
  bool ended_ = false;
};

/// Lets threads parse side by side and commit in turn, so that the first error in the file is the one told.
class Pipeline {
 public:
  explicit Pipeline(Source& source) : source_(source) {}

  void run(ObjectReader& reader) {
    Batch batch;
    for (bool more = true; more;) {
      std::exception_ptr error;
      try {
        more = take(batch);
        for (const JsonObject& object : batch.objects) {
          reader.parse(object);
        }
      } catch (...) {
        error = std::current_exception();
      }
      more = commit(batch, reader, error) && more;
    }
  }

  void throw_first_error() const {
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

 private:
  bool take(Batch& batch) {
    const std::scoped_lock lock(reading_);
    batch.number = taken_++;
    return source_.next(batch);
  }

  bool commit(const Batch& batch, ObjectReader& reader, const std::exception_ptr& error) {
    std::unique_lock lock(committing_);
    turn_.wait(lock, [&] { return committed_ == batch.number; });
    error_ = error_ ? error_ : error;
    try {
      if (!error_) {
        reader.commit();
      }
    } catch (...) {
      error_ = std::current_exception();
    }
    ++committed_;
    turn_.notify_all();
    return !error_;
  }

  Source& source_;
  std::mutex reading_;
  std::size_t taken_ = 0;
  std::mutex committing_;
  std::condition_variable turn_;
  std::size_t committed_ = 0;
  std::exception_ptr error_;
};

}  // namespace

void read_objects(const std::filesystem::path& path,
                  const std::function<std::unique_ptr<ObjectReader>()>& make_reader) {
  Source source(path);
  Pipeline pipeline(source);
  const auto work = [&] { pipeline.run(*make_reader()); };
  if (source.is_short()) {
    work();
  } else {
    on_each_thread(work);
  }
  pipeline.throw_first_error();
}

}  // namespace sb
