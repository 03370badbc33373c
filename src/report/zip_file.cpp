#include "report/zip_file.hpp"

#include <zip.h>

#include <cerrno>
#include <system_error>
#include <vector>

#include "diagnose/parallel.hpp"

namespace sb {
namespace {

constexpr int memory_level = 8;

struct Piece {
  std::vector<Bytef> packed;
  z_off_t plain_size = 0;
  uLong checksum = 0;
};

/// A piece that is flushed ends on a whole byte, so that the next can follow it as part of one stream.
Piece deflated(std::string text, bool is_last) {
  constexpr std::size_t room_for_the_flush = 16;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(text.data()),
                  .avail_in = static_cast<uInt>(text.size())};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, deflateEnd);
  Piece piece{std::vector<Bytef>(deflateBound(&stream, text.size()) + room_for_the_flush), std::ssize(text),
              crc32(0, stream.next_in, stream.avail_in)};
  stream.next_out = piece.packed.data();
  stream.avail_out = piece.packed.size();
  deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  piece.packed.resize(stream.total_out);
  return piece;
}

}  // namespace

ZipFile::ZipFile(const std::filesystem::path& path)
    : path_(path),
      file_(path),
      archive_(zipOpen64(file_.draft().c_str(), APPEND_STATUS_CREATE),
               [](void* archive) { return zipClose(archive, nullptr); }) {
  check(archive_ != nullptr);
}

void ZipFile::add(const std::string& name, const std::string& text) {
  add(name, 1, [&](std::size_t /*piece*/) { return text; });
}

void ZipFile::add(const std::string& name, std::size_t pieces,
                  const std::function<std::string(std::size_t)>& text_of) {
  // Not every reader knows Zip64, so it is kept for members that may pass 4 GiB.
  constexpr std::size_t most_pieces_without_zip64 = 3000;
  // A fixed date, so that the same input gives the same bytes.
  const zip_fileinfo dated{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
  check(zipOpenNewFileInZip2_64(archive_.get(), name.c_str(), &dated, nullptr, 0, nullptr, 0, nullptr,
                                Z_DEFLATED, Z_BEST_SPEED, /*raw=*/1,
                                pieces > most_pieces_without_zip64 ? 1 : 0) == ZIP_OK);
  ZPOS64_T plain_size = 0;
  uLong checksum = 0;
  std::vector<Piece> made(pieces);
  parallel_in_order(
      pieces, [&](std::size_t at) { made[at] = deflated(text_of(at), at + 1 == pieces); },
      [&](std::size_t at) {
        const Piece piece = std::move(made[at]);
        check(zipWriteInFileInZip(archive_.get(), piece.packed.data(), piece.packed.size()) == ZIP_OK);
        checksum = crc32_combine(checksum, piece.checksum, piece.plain_size);
        plain_size += piece.plain_size;
      });
  check(zipCloseFileInZipRaw64(archive_.get(), plain_size, checksum) == ZIP_OK);
}

void ZipFile::finish() {
  check(zipClose(archive_.release(), nullptr) == ZIP_OK);
  file_.finish();
}

void ZipFile::check(bool succeeded) const {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }
}

}  // namespace sb
