#include "codegen/ptx/ptx.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "codegen/parameters.h"
#include "ir/text.h"
#include "support/error.h"

namespace tornado::codegen::ptx {
namespace {

ir::Module moduleOf(const std::string& declarations) {
  return ir::parseLegalized(R"(tornado-ir 2
    location !0 "a.B" "run" "B.java" 7
    location !1 "java.lang.Math" "abs" "Math.java" 99 library at !0
    location !2 "a.C" "help" "Ç\22.java" 12 at !0
    memory @a argument i32
    memory @x argument f32
    memory @h argument i16
    memory @tile shared i32 length 64
    memory @own private f32 length 1000
    fault index "X" "" ()
    entry "t" () { return }
    )" + declarations);
}

ir::Module kernelOf(const std::string& ops) {
  return moduleOf("kernel \"B.run\" (%n: i32, %m: i32, %f: f32) buffers (@a, @x, @h) user_grid {\n" + ops +
                  "\nreturn }");
}

// The kernel's labels and instructions, without declarations and the loads of its parameters.
std::string bodyOf(const std::string& ops) {
  const std::string text = generate(kernelOf(ops), {.architecture = 90}).text;
  std::istringstream lines(text.substr(text.rfind("\n\n") + 2));
  std::string body = "\n";
  for (std::string line; std::getline(lines, line) && line != "}";) {
    if (!line.starts_with("  ld.param")) body += line + '\n';
  }
  return body;
}

std::string headOf(const ir::Module& module, const Options& options) {
  const std::string text = generate(module, options).text;
  return text.substr(0, text.find(".address_size"));
}

TEST(Ptx, AKernelHasItsParametersBoundsArraysAndLines) {
  const Source source = generate(moduleOf(R"(
    kernel "B.größe" (%add: i32, %tid: bool) buffers (@a, @x) fixed_groups 64 resident 2 {
      %t: i32 = local_id
      %0: i32 = load @a %t at !1
      %1: i32 = select %tid, %0, %add
      store @tile %t, %1 at !2
      barrier
      store @x i32 3, f32 1.5
      return
    })"));
  EXPECT_EQ(source.symbols, std::vector<std::string>{"B_gr_e"});
  EXPECT_EQ('\n' + source.text, R"(
.version 6.3
.target sm_75
.address_size 64
.file 1 "B.java"
.file 2 "___.java"

.visible .entry B_gr_e(
    .param .u64 .ptr .global .align 4 $a,
    .param .u64 .ptr .global .align 4 $x,
    .param .s32 $add,
    .param .u8 $tid)
.maxntid 64, 1, 1
.minnctapersm 2
{
  .shared .align 16 .b8 $tile[256];
  .reg .b64 %a_rd<1>;
  .reg .b32 %add_r<1>;
  .reg .pred %p<1>;
  .reg .b32 %r<3>;
  .reg .b64 %rd<1>;
  .reg .b32 %t_r<1>;
  .reg .b32 %tid_r<1>;
  .reg .b32 %tile_r<1>;
  .reg .b64 %x_rd<1>;

  ld.param.s64 %a_rd0, [$a];
  ld.param.u8 %tid_r0, [$tid];
  setp.ne.s32 %p0, %tid_r0, 0;
  ld.param.s32 %add_r0, [$add];
  mov.u32 %tile_r0, $tile;
  ld.param.s64 %x_rd0, [$x];
  mov.u32 %t_r0, %tid.x;
  .loc 1 7 0
  mad.wide.s32 %rd0, %t_r0, 4, %a_rd0;
  ld.global.nc.s32 %r0, [%rd0];
  selp.s32 %r1, %r0, %add_r0, %p0;
  .loc 2 12 0
  mad.lo.s32 %r2, %t_r0, 4, %tile_r0;
  st.shared.s32 [%r2], %r1;
  bar.sync 0;
  st.global.f32 [%x_rd0+12], 0f3FC00000;
  ret;
}
)");
}

TEST(Ptx, AsksForTheOldestVersionThatWillDo) {
  const ir::Module plain = kernelOf("");
  EXPECT_EQ(headOf(plain, {.architecture = 90}), ".version 7.8\n.target sm_90\n");
  EXPECT_EQ(headOf(plain, {.architecture = 120}), ".version 8.7\n.target sm_120\n");
  EXPECT_EQ(headOf(plain, {.architecture = 150}), ".version 8.8\n.target sm_121\n");
  EXPECT_EQ(headOf(plain, {.architecture = 89, .newestVersion = 72}), ".version 7.1\n.target sm_86\n");
  const ir::Module fp8 = kernelOf(
      "%0: f32, %1: f32, %2: f32, %3: f32 = matrix_multiply [format=e4m3] %n, %n, %n, %n, %m, %m, %f, %f, %f, %f");
  EXPECT_EQ(headOf(fp8, {.architecture = 89}), ".version 8.4\n.target sm_89\n");
  EXPECT_THROW(generate(plain, {.architecture = 70}), Error);
}

TEST(Ptx, LineInformationCanBeLeftOut) {
  const ir::Module module = kernelOf("store @a %n, %m at !0");
  EXPECT_NE(generate(module).text.find(".loc 1 7 0"), std::string::npos);
  EXPECT_EQ(generate(module, {.hasLineInfo = false}).text.find(".loc "), std::string::npos);
}

TEST(Ptx, ALoopTestsAtItsFootAndNeedsNoMoves) {
  EXPECT_EQ(bodyOf(R"(%r: f32 = loop ^l [unroll=1] i32 0, f32 0 (%k: i32, %sum: f32) {
      %0: bool = ge %k, %n
      if ^t %0 { break ^l %sum } else { break ^t }
      %1: bool = lt %k, %m
      %2: f32 = if ^u %1 {
        %3: f32 = add %sum, %f
        break ^u %3
      } else { break ^u %sum }
      %4: i32 = add %k, i32 1
      continue ^l %4, %2
    }
    store @x i32 0, %r)"),
            R"(
  mov.b32 %k_r0, 0;
  mov.b32 %r_f0, 0f00000000;
  setp.ge.s32 %p0, %k_r0, %n_r0;
  @%p0 bra $L__2;
$L__1:
  .pragma "nounroll";
  setp.lt.s32 %p1, %k_r0, %m_r0;
  @%p1 add.rn.f32 %r_f0, %r_f0, %f_f0;
  add.s32 %k_r0, %k_r0, 1;
  setp.ge.s32 %p0, %k_r0, %n_r0;
  @!%p0 bra $L__1;
$L__2:
  st.global.f32 [%x_rd0], %r_f0;
  ret;
)");
}

TEST(Ptx, ValuesThatChangePlacesGoThroughOneCopy) {
  EXPECT_EQ(bodyOf(R"(loop ^l %n, %m, i32 1, i32 2 (%p: i32, %q: i32, %r: i32, %old: i32) {
      store @a %old, %r
      continue ^l %q, %r, %p, %p
    })"),
            R"(
  mov.b32 %r_r0, 1;
  mov.b32 %old_r0, 2;
$L__1:
  mad.wide.s32 %rd0, %old_r0, 4, %a_rd0;
  st.global.s32 [%rd0], %r_r0;
  mov.b32 %old_r0, %p_r0;
  mov.b32 %r0, %p_r0;
  mov.b32 %p_r0, %q_r0;
  mov.b32 %q_r0, %r_r0;
  mov.b32 %r_r0, %r0;
  bra $L__1;
)");
}

TEST(Ptx, RareCodeLiesLastAndLoadsItsOwnParameters) {
  const std::string text = generate(kernelOf(R"(%0: bool = ult %n, i32 8
    %1: bool = not %0
    if ^t [rare] %1 {
      store @a i32 0, %m
      store @a i32 1, %m
      return
    } else { break ^t }
    store @x %n, %f)"))
                               .text;
  EXPECT_EQ(text.substr(text.rfind("\n\n") + 1), R"(
  ld.param.s32 %n_r0, [$n];
  ld.param.s64 %x_rd0, [$x];
  ld.param.f32 %f_f0, [$f];
  setp.lt.u32 %p0, %n_r0, 8;
  @!%p0 bra $L__1;
  mad.wide.s32 %rd0, %n_r0, 4, %x_rd0;
  st.global.f32 [%rd0], %f_f0;
  ret;
$L__1:
  ld.param.s64 %a_rd0, [$a];
  ld.param.s32 %m_r0, [$m];
  st.global.s32 [%a_rd0], %m_r0;
  ld.param.s64 %a_rd1, [$a];
  ld.param.s32 %m_r1, [$m];
  st.global.s32 [%a_rd1+4], %m_r1;
  ret;
}
)");
}

TEST(Ptx, FloatsAreRoundedAndComparisonsMindNan) {
  EXPECT_EQ(bodyOf(R"(%0: f32 = mul %f, %f
    %1: f32 = add %0, f32 1
    %2: bool = lt %1, %f
    %3: bool = not %2
    %4: bool = ne %0, %f
    %5: bool = and %4, %3
    %6: f32 = div f32 1, %1
    %7: f32 = select %5, %6, %f
    store @x i32 0, %7)"),
            R"(
  mul.rn.f32 %f0, %f_f0, %f_f0;
  add.rn.f32 %f1, %f0, 0f3F800000;
  setp.neu.f32 %p0, %f0, %f_f0;
  setp.geu.and.f32 %p1, %f1, %f_f0, %p0;
  rcp.rn.f32 %f2, %f1;
  selp.f32 %f3, %f2, %f_f0, %p1;
  st.global.f32 [%x_rd0], %f3;
  ret;
)");
}

TEST(Ptx, OneInstructionDoesTheWorkOfSeveralOps) {
  EXPECT_EQ(bodyOf(R"(%0: i32 = mul %n, %m
    %1: i32 = add %0, i32 7
    %2: i32 = ushr %1, i32 4
    %3: i32 = and %2, i32 255
    %4: i64 = address @a %n
    %5: i64 = convert %m
    %6: i64 = mul %5, i64 12
    %7: i64 = add %4, %6
    store_at [bytes=-8] @a %7, %3, %1
    %8: i32 = float_to_half %f
    store @h i32 0, %8)"),
            R"(
  mad.lo.s32 %r0, %n_r0, %m_r0, 7;
  bfe.u32 %r1, %r0, 4, 8;
  mad.wide.s32 %rd0, %n_r0, 4, %a_rd0;
  mad.wide.s32 %rd1, %m_r0, 12, %rd0;
  st.global.v2.s32 [%rd1+-8], {%r1, %r0};
  cvt.rn.f16.f32 %r2, %f_f0;
  st.global.s16 [%h_rd0], %r2;
  ret;
)");
}

TEST(Ptx, NeighboursShareAnAddressEvenIfTheirIndexMayWrap) {
  EXPECT_EQ(bodyOf(R"(%0: i32 = add %n, i32 1
    %1: i32 = add %n, i32 -1
    %2: f32 = load @x %n
    %3: f32 = load @x %0
    %4: f32 = load @x %1
    %5: f32 = fma %2, %3, %4
    store @own %n, %5)"),
            R"(
  mov.u64 %own_rd0, $own;
  mad.wide.s32 %rd0, %n_r0, 4, %x_rd0;
  ld.global.nc.f32 %f0, [%rd0];
  ld.global.nc.f32 %f1, [%rd0+4];
  mad.wide.u32 %rd1, %n_r0, 4, %x_rd0;
  ld.global.nc.f32 %f2, [%rd1+-4];
  fma.rn.f32 %f3, %f0, %f1, %f2;
  mad.wide.s32 %rd2, %n_r0, 4, %own_rd0;
  st.local.f32 [%rd2], %f3;
  ret;
)");
}

TEST(Ptx, AnAtomicAnswersOnlyIfAsked) {
  EXPECT_EQ(bodyOf(R"(%0: i32 = atomic_add @a i32 0, %n
    %1: i32 = atomic_add @tile i32 1, %0
    %2: i32 = load_volatile [words] @h %m
    %3: i32 = atomic_cas [words] @h i32 2, %2, i32 0
    reduce [with=max] @a i32 1, %m)"),
            R"(
  atom.global.add.u32 %r0, [%a_rd0], %n_r0;
  red.shared.add.u32 [$tile+4], %r0;
  mad.wide.s32 %rd0, %m_r0, 4, %h_rd0;
  ld.volatile.global.s32 %r1, [%rd0];
  atom.global.cas.b32 %r2, [%h_rd0+8], %r1, 0;
  red.global.max.s32 [%a_rd0+4], %m_r0;
  ret;
)");
}

TEST(Ptx, ARoutineStandsBeforeItsCaller) {
  const std::string text = generate(moduleOf(R"(
    memory @cells shared i32
    routine "peek" (%i: i32) buffers (@cells) gives (i32, bool) {
      %0: i32 = load @cells %i
      %1: bool = gt %0, i32 0
      return %0, %1
    }
    routine "unused" () buffers () gives () { return }
    kernel "B.run" () buffers (@a) user_grid {
      %0: i32, %1: bool = call @tile i32 5
      if ^t %1 {
        store @a i32 0, %0
        break ^t
      } else { break ^t }
      return
    })"))
                               .text;
  EXPECT_EQ(text.substr(text.find("\n.func")), R"(
.func (.param .align 8 .b8 $_results[16]) $peek(
    .param .b32 $cells,
    .param .b32 $i)
{
  .reg .b32 %cells_r<1>;
  .reg .b32 %i_r<1>;
  .reg .pred %p<1>;
  .reg .b32 %r<3>;

  ld.param.s32 %i_r0, [$i];
  ld.param.s32 %cells_r0, [$cells];
  mad.lo.s32 %r0, %i_r0, 4, %cells_r0;
  ld.shared.s32 %r1, [%r0];
  setp.gt.s32 %p0, %r1, 0;
  selp.b32 %r2, 1, 0, %p0;
  st.param.b32 [$_results+0], %r1;
  st.param.b32 [$_results+8], %r2;
  ret;
}

.visible .entry B_run(
    .param .u64 .ptr .global .align 4 $a)
{
  .shared .align 16 .b8 $tile[256];
  .reg .b64 %a_rd<1>;
  .reg .pred %p<1>;
  .reg .b32 %r<2>;
  .reg .b32 %tile_r<1>;

  mov.u32 %tile_r0, $tile;
  ld.param.s64 %a_rd0, [$a];
  {
    .param .b32 $_0;
    st.param.b32 [$_0], %tile_r0;
    .param .b32 $_1;
    st.param.b32 [$_1], 5;
    .param .align 8 .b8 $_returned[16];
    call.uni ($_returned), $peek, ($_0, $_1);
    ld.param.b32 %r0, [$_returned+0];
    ld.param.b32 %r1, [$_returned+8];
  }
  setp.ne.s32 %p0, %r1, 0;
  @%p0 st.global.s32 [%a_rd0], %r0;
  ret;
}
)");
}

TEST(Ptx, ArgumentsBeyondTheLimitComeFromATable) {
  std::string parameters = "%p0: i64";
  for (size_t i = 1; i <= kMostCudaParameters; i++) parameters += fmt::format(", %p{}: i32", i);
  const std::string text = generate(moduleOf(fmt::format(R"(kernel "B.run" ({}) buffers (@a) loops 0 {{
      store @a %p1, %p{}
      return
    }})",
                                                         parameters, kMostCudaParameters)))
                               .text;
  EXPECT_EQ(std::ranges::count(text.substr(0, text.find('{')), '$'), kMostCudaParameters);
  EXPECT_NE(text.find("ld.global.nc.s32 %p512_r0, [%spilled_rd0+16];"), std::string::npos) << text;
}

TEST(Ptx, AnOpThatShouldHaveBeenLegalisedIsNamed) {
  for (const auto& [name, op] : {std::pair{"sin", "%0: f32 = sin %f"},
                                 {"div", "%0: i32 = div %n, %m"},
                                 {"shl", "%0: i32 = shl %n, %m"},
                                 {"atomic_add", "%0: i32 = atomic_add @h %n, %m"},
                                 {"check", "check false, %n, %m"}}) {
    try {
      generate(kernelOf(op + std::string(" at !0")));
      ADD_FAILURE() << op;
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::Internal);
      EXPECT_EQ(error.what(), fmt::format("this {} should have been legalised for PTX\n\tat a.B.run(B.java:7)", name));
    }
  }
}

}  // namespace
}  // namespace tornado::codegen::ptx
