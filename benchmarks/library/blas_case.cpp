#include "benchmarks/library/blas_case.hpp"

#include <fmt/core.h>

#include "benchmarks/library/library_case.hpp"

namespace sb {

BlasCase parse_blas_case(std::string_view text) {
  const yaml::Node node = parse_case(text);
  node.allow_only({"name", "m", "n", "k", "transa", "transb", "batchCount", "datatype", "use_tensor_core"});
  const auto size = [&](const char* key) { return node.at(key).integer(1, largest_dimension); };
  BlasCase parsed{.function = static_cast<BlasFunction>(node.at("name").choice(
                      "function", {"cublasSgemm", "cublasCgemm", "cublasGemmEx", "cublasSgemmStridedBatched",
                                   "cublasCgemm3mStridedBatched", "cublasGemmStridedBatchedEx"})),
                  .shape = {size("m"), size("n"), size("k")},
                  .transpose_a = node.at("transa").integer(0, 1) == 1,
                  .transpose_b = node.at("transb").integer(0, 1) == 1};
  parsed.name = case_name(node);
  if (parsed.function >= BlasFunction::SgemmStridedBatched && node.find("batchCount") != nullptr) {
    parsed.shape.batch = size("batchCount");
  }
  if (parsed.function == BlasFunction::GemmEx || parsed.function == BlasFunction::GemmStridedBatchedEx) {
    const yaml::Node& datatype = node.at("datatype");
    if (datatype.text() != "half" && datatype.text() != "float") {
      datatype.fail("is half or float");
    }
    parsed.half = datatype.text() == "half";
    parsed.tensor_cores = node.find("use_tensor_core") != nullptr && node.at("use_tensor_core").flag();
  }
  return parsed;
}

std::vector<std::string> default_blas_cases() {
  std::vector<std::string> cases;
  const auto add = [&](const char* function, const Shape& shape, std::string_view layout,
                       const char* datatype = nullptr, bool tensor_cores = false) {
    cases.push_back(fmt::format(
        "{{name: cublas{}, m: {}, n: {}, k: {}, transa: {:d}, transb: {:d}{}{}}}", function, shape.m, shape.n,
        shape.k, layout[0] == 'T', layout[1] == 'T',
        shape.batch > 1 ? fmt::format(", batchCount: {}", shape.batch) : "",
        datatype != nullptr ? fmt::format(", datatype: {}, use_tensor_core: {}", datatype, tensor_cores)
                            : ""));
  };
  for (const auto& [m, n] : {std::pair{512, 512}, {2048, 512}, {512, 2048}, {640, 1280}, {896, 1792}}) {
    add("Cgemm", {m, n, 32}, "TN");
  }
  for (const auto& [m, k] : {std::pair{64, 3}, {128, 128}, {128, 64}, {64, 128}}) {
    add("Cgemm3mStridedBatched", {m, 32, k, 544}, "NT");
  }
  add("Cgemm3mStridedBatched", {64, 32, 64, 544}, "TN");
  add("GemmStridedBatchedEx", {224, 224, 64, 160}, "NN", "half", true);
  add("GemmStridedBatchedEx", {64, 224, 224, 160}, "NN", "half", true);
  add("GemmEx", {4000, 224, 1000}, "NN", "float");
  add("GemmEx", {4000, 224, 1000}, "TN", "half", true);
  add("GemmEx", {1000, 224, 4000}, "NN", "half");
  add("GemmEx", {1000, 224, 4000}, "NN", "float");
  add("Sgemm", {1024, 7168, 1024}, "TN");
  add("SgemmStridedBatched", {64, 224, 224, 512}, "NN");
  add("SgemmStridedBatched", {64, 224, 224, 160}, "NN");
  return cases;
}

}  // namespace sb
