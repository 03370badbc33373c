#include "benchmarks/gemm/formats.hpp"
#include "benchmarks/parameters.hpp"

namespace sb {

Descriptor describe_gemm_flops() {
  std::vector<std::string> choices = names_of(precisions());
  choices.emplace_back("int4_tc");
  return {
      .name = "gemm-flops",
      .summary =
          "One large matrix product on each kind of arithmetic unit, with every element of the output "
          "checked.",
      .scope = Scope::Gpu,
      .worker = WorkerKind::Gpu,
      .parameters = {positive("m", 16384, "Rows of the output."),
                     positive("n", 16384, "Columns of the output."),
                     positive("k", 16384, "Length of each sum."),
                     {.name = "precision",
                      .help = "Those ending in _tc use tensor cores; unset means all that the GPU has.",
                      .is_list = true,
                      .choices = choices},
                     warm_up_count("num_warmup", "products")},
      .metrics = {{"{precision}_flops", "GFLOPS", Better::Higher, "matrix products",
                   "2·m·n·k operations a product."},
                  {"{precision}_iops", "GIOPS", Better::Higher, "matrix products",
                   "The same, for integers."}},
  };
}

}  // namespace sb
