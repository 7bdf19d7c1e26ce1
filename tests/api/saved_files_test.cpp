// Sources as editors save them, under names as people give them.
#include <regex>

#include "api/support.h"
#include "support/scratch.h"

namespace tornado::test {
namespace {

// With a byte-order mark, CRLF, and comments in UTF-8 and in Latin-1.
std::string fromWindows(const std::string& text) {
  return "\xEF\xBB\xBF" + std::regex_replace(text + "// größe 漢字\n// caf\xE9\n", std::regex("\n"), "\r\n");
}

int32_t resultOf(const CudaProgram& program) {
  Ints out{0};
  program.kernel("put")(out);
  return out[0];
}

TEST(SavedIr, MayComeFromWindows) {
  const Kernel kernel = Kernel::fromIr(fromWindows(affine().ir()));
  const Ints in{1, 2};
  Ints out(2);
  kernel(in, out, 3);
  EXPECT_EQ(out, (Ints{4, 7}));
}

TEST(SavedIr, EveryKindOfLineEndCountsOnce) {
  EXPECT_TRUE(fails(TORNADO_INVALID_ARGUMENT, {"line 4", "nonsense"},
                    [] { Kernel::fromIr("tornado-ir 1\r// a\r\n// b\rnonsense\n"); }));
}

// IR text can give anything any name. Each of these would end a comment, a string or a line of the generated code.
TEST(SavedIr, NamesAndFormatsStayText) {
  const std::string text = R"(tornado-ir 1
    location !0 "NAME" "NAME" "NAME" 7
    memory @out argument i32
    fault throw "NAME" "NAME %d %999999999d %..s" (I, "", "")
    entry "NAME" (%x: i32) {
      %ok: bool = ge %x, i32 0
      check %ok, %x, %x at !0
      store @out i32 0, %x at !0
      return
    })";
  const std::string name = R"(*/\22\0a#error {0} \5c\0d ??/ \e9 '$(no)\5c)";
  const Kernel kernel = Kernel::fromIr(std::regex_replace(text, std::regex("NAME"), name));
  Ints out{0};
  kernel(out, 5);
  EXPECT_EQ(out[0], 5);
  EXPECT_TRUE(fails(TORNADO_KERNEL_FAULT, {"*/\"\n#error {0} \\\r ?\?/ \xE9 '$(no)\\ -5 %999999999d"},
                    [&] { kernel(out, -5); }));
}

class SavedCuda : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string backend = Device().info().backend; backend != "cuda" && backend != "ptx")
      GTEST_SKIP() << "it needs a GPU or the simulator";
  }

  Scratch folder_{"my größe files"};
};

TEST_F(SavedCuda, ASourceAndItsHeadersMayComeFromWindows) {
  folder_.write("one.h", "#define ONE 1\n");
  folder_.write("sub folder/one.h", fromWindows("#pragma once\n#include \"ten.h\"\nconstexpr int kMore = 2 * TEN;\n"));
  folder_.write("sub folder/ten.h", fromWindows("#define TEN \\\n  10\n"));
  const std::string file = folder_.write("a kernel.cu", fromWindows(R"(#include "sub folder/one.h"
    #include "sub folder/one.h"
    #include "one.h"
    __global__ void put(int* out) { *out = kMore + ONE + 100 * __LINE__; }
  )"));
  EXPECT_EQ(resultOf(CudaProgram::fromFile(file)), 421);
}

TEST_F(SavedCuda, SoMayPtx) {
  const std::string ptx = R"(.version 7.0
    .target sm_75
    .address_size 64
    .visible .entry put(.param .u64 out) {
      .reg .b64 %rd;
      ld.param.u64 %rd, [out];
      st.u32 [%rd], 7;
      ret;
    }
  )";
  EXPECT_EQ(resultOf(CudaProgram::fromFile(folder_.write("a kernel.ptx", fromWindows(ptx)))), 7);
}

TEST_F(SavedCuda, AnErrorNamesTheFileAndLine) {
  folder_.write("bad.h", fromWindows("\nnonsense\n"));
  const std::string file = folder_.write("a.cu", fromWindows("#include \"bad.h\"\n;\nmore nonsense;\n"));
  EXPECT_TRUE(fails(TORNADO_INVALID_ARGUMENT, {"bad.h(2)", "a.cu(3)"}, [&] { CudaProgram::fromFile(file); }));
}

TEST_F(SavedCuda, Utf16IsRefusedByName) {
  const std::string file = folder_.write("wide.cu", std::string("\xFF\xFE/\0/\0\n\0", 8));
  EXPECT_TRUE(fails(TORNADO_INVALID_ARGUMENT, {"wide.cu", "UTF-16"}, [&] { CudaProgram::fromFile(file); }));
}

}  // namespace
}  // namespace tornado::test
