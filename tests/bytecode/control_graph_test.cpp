// Bytecode that javac does not produce. What it does produce is tested from Java.
#include "bytecode/control_graph.h"

#include <gtest/gtest.h>

#include "bytecode/names.h"
#include "support/error.h"

namespace tornado::bytecode {
namespace {

using Bytes = std::vector<uint8_t>;

enum Code : uint8_t {
  kIload0 = 26,
  kIinc = 132,
  kIfeq = 153,
  kIfne = 154,
  kGoto = 167,
  kJsr = 168,
  kReturn = 177,
  kWide = 196
};

// The magic number, the version, no constants, and nothing declared.
const Bytes kEmptyClass = {0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 65, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};

ControlGraph graphOf(const Bytes& bytes) {
  MethodCode code(ClassFile(kEmptyClass), {});
  code.bytes = bytes;
  code.maxLocals = 2;
  return ControlGraph(code);
}

TEST(ClassFile, EveryTruncationIsRefused) {
  EXPECT_TRUE(ClassFile(kEmptyClass).methods.empty());
  for (size_t length = 0; length < kEmptyClass.size(); length++)
    EXPECT_THROW(ClassFile({kEmptyClass.data(), length}), Error);
}

TEST(Decode, FoldsWideForms) {
  const Instruction increment = decode(Bytes{kWide, kIinc, 1, 4, 0xff, 0xfe}).at(0);
  EXPECT_EQ(increment.action, Action::Increment);
  EXPECT_EQ(increment.operand, 260);
  EXPECT_EQ(increment.extra, -2);
  EXPECT_THROW(decode(Bytes{kJsr, 0, 3}), Error);
}

TEST(ControlGraph, FindsALoopWhoseTestIsAtTheBottom) {
  const ControlGraph graph = graphOf({kGoto, 0, 6, kIinc, 0, 0xff, kIload0, kIfne, 0xff, 0xfc, kReturn});
  const Block& header = graph.blocks[graph.blockAt(6)];
  EXPECT_TRUE(header.isLoopHeader);
  EXPECT_EQ(header.loopFollowers, std::vector{graph.blockAt(10)});
  EXPECT_EQ(header.storedInLoop, (LocalSet{true, false}));
  EXPECT_EQ(graph.liveBefore(0), (LocalSet{true, false}));
}

TEST(ControlGraph, RefusesALoopWithTwoEntries) {
  EXPECT_THROW(graphOf({kIload0, kIfeq, 0, 6, kIinc, 0, 1, kIload0, kIfne, 0xff, 0xfc, kReturn}), Error);
}

TEST(ControlGraph, RefusesAJumpIntoAnInstruction) { EXPECT_THROW(graphOf({kGoto, 0, 1, kReturn}), Error); }

TEST(Names, ModifiedUtf8BecomesStandard) {
  EXPECT_EQ(toUtf8("\xed\xa0\xbd\xed\xb8\x80 \xc3\xa9\xc0\x80"), std::string("😀 é") + '\0');
  EXPECT_EQ(parameterDescriptors("(I[[La/B;J)V"), (std::vector<std::string_view>{"I", "[[La/B;", "J"}));
}

}  // namespace
}  // namespace tornado::bytecode
