// KernelContext's matrix operations and asynchronous copies. A fragment is an ordinary Java array of the lane's own
// elements, so a kernel may read and write it. A later pass removes the packing where it does not.
#include <fmt/format.h>

#include <algorithm>

#include "bytecode/arrays.h"
#include "bytecode/fields.h"
#include "bytecode/identity.h"
#include "bytecode/intrinsics.h"
#include "bytecode/names.h"
#include "ir/tensor.h"

namespace tornado::bytecode {
namespace {

using ir::MatrixFormat;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr std::string_view kBadArgument = "java/lang/IllegalArgumentException";
constexpr std::string_view kBadLocalIndex = "java/lang/ArrayIndexOutOfBoundsException";
constexpr std::string_view kBadGlobalIndex = "java/lang/IndexOutOfBoundsException";

struct Product {
  std::string_view method;
  MatrixFormat format;
};

constexpr auto kProducts = std::to_array<Product>({
    {"mma", MatrixFormat::F16},
    {"mmaBF16", MatrixFormat::BF16},
    {"mmaInt8", MatrixFormat::S8},
    {"mmaFP8E4M3", MatrixFormat::E4M3},
    {"mmaFP8E5M2", MatrixFormat::E5M2},
});

Class& halfFloat(Method& method) { return method.owner.find(fmt::format("{}types/HalfFloat", kApiPackage)); }

bool isShared(const Object* array) { return array->memory != nullptr && array->memory->space == ir::Space::Shared; }

bool isBuffer(const Object* array) { return array->kind == Object::Kind::Array && array->memory->isGlobal(); }

// Appends one of the ops that are undefined unless all 32 lanes run them.
Op* appendForWarp(Context& context, Method& method, ir::Opcode code, std::vector<Value*> operands) {
  ir::Builder& b = context.builder;
  Value* isWhole = b.module.addResult(*b.append(WholeWarp), ir::kBool);
  const std::string problem = fmt::format(
      "{} needs all 32 threads of a warp. Make the local size a multiple of 32, and let no thread return before it",
      method.member.name);
  context.check(isWhole, {"java/lang/IllegalStateException", {problem}, nullptr, nullptr, ir::FaultSite::Kind::Index});
  Op& check = *b.region->ops.back();
  check.become(CheckWarp);
  check.operands.resize(1);
  return b.append(code, std::move(operands));
}

// Pushes the array that the method returns.
void pushFragment(Context& context, Method& method, std::span<Value* const> elements) {
  ir::Builder& b = context.builder;
  Class& type = method.owner.find(returnDescriptor(method.member.descriptor));
  Object* fragment = newArray(context, type, b.i32(static_cast<int32_t>(elements.size())));
  for (int32_t i = 0; i < std::ssize(elements); i++) {
    Slot element = elements[i];
    if (primitiveElement(type) == 0) {
      element = newInstance(context, halfFloat(method));
      context.flow.contents(*element.object)[0] = elements[i];
    }
    storeElement(context, *fragment, b.i32(i), element);
  }
  context.flow.push(fragment);
}

Value* bitsOfHalf(Context& context, Slot half) {
  const Slot present = context.nonNull(half);
  Value* bits = nullptr;
  for (Object* object : present.alternatives()) {
    Value* own = readField(context, *object, object->type->instanceFields()[0]).value;
    Value* isChosen = context.flow.isOneOf(present, [&](const Object& other) { return &other == object; });
    bits = bits == nullptr ? own : context.builder.select(isChosen, own, bits);
  }
  return bits;
}

// The first elements of the array that is `depth` below the top of the stack.
std::vector<Value*> elementsOf(Context& context, size_t depth, int count) {
  Flow& flow = context.flow;
  flow.forEachAlternative(context.nonNull(flow.frame().stack.rbegin()[depth]), [&](Object& fragment) {
    for (int i = 0; i < count; i++) {
      const Slot element = loadElement(context, fragment, context.builder.i32(i));
      flow.push(element.isPrimitive() ? element.value : bitsOfHalf(context, element));
    }
  });
  std::vector<Value*> elements(count);
  std::ranges::transform(flow.pop(count), elements.begin(), &Slot::value);
  return elements;
}

void checkShape(Context& context, Method& method, MatrixFormat format) {
  const std::string_view name = elementBytes(format) == 2 ? "M16N8K16" : "M16N8K32";
  Class& type = method.owner.find(fmt::format("{}enums/MMAShape", kApiPackage));
  const Slot shape = context.hostObjects.read(nullptr, type.resolveField(name, fmt::format("L{};", type.name)));
  context.check(areSame(context, context.flow.pop(), shape),
                {kBadArgument, {fmt::format("{} has only the shape {}", method.member.name, name)}});
}

void multiply(Context& context, Method& method, MatrixFormat format) {
  checkShape(context, method, format);
  const int perWord = ir::kWordBytes / elementBytes(format);
  std::vector<Value*> operands;
  for (const auto& [depth, words] : {std::pair{2, ir::kWordsOfA}, {1, ir::kWordsOfB}}) {
    const std::vector<Value*> elements = elementsOf(context, depth, words * perWord);
    for (int word = 0; word < words; word++)
      operands.push_back(ir::joinParts(context.builder, std::span(elements).subspan(word * perWord, perWord)));
  }
  std::ranges::copy(elementsOf(context, 0, ir::kAccumulators), std::back_inserter(operands));
  context.flow.pop(4);

  Op* op = appendForWarp(context, method, MatrixMultiply, std::move(operands));
  op->get<attr::Product>().format = format;
  for (int i = 0; i < ir::kAccumulators; i++) context.builder.module.addResult(*op, accumulatorType(format));
  pushFragment(context, method, op->results);
}

// Which of a tile's pieces of 16 bytes this lane gives to load_matrix. A has 16 rows of two pieces, and B 16 of one.
Value* pieceOfLane(ir::Builder& b, bool isA, bool isSwizzled) {
  Value* lane = ir::laneInWarp(b);
  Value* row = b.apply(And, {lane, b.i32(15)});
  if (isA) return b.add(b.mul(row, b.i32(2)), b.apply(Shr, {lane, b.i32(4)}));
  return isSwizzled ? b.apply(Xor, {row, b.apply(Shr, {row, b.i32(3)})}) : row;
}

void loadFragment(Context& context, Method& method) {
  Flow& flow = context.flow;
  ir::Builder& b = context.builder;
  const std::string_view name = method.member.name;
  const bool isA = name.starts_with("mmaLoadA");
  const int words = isA ? ir::kWordsOfA : ir::kWordsOfB;
  const std::vector<Slot> arguments = flow.pop(parameterDescriptors(method.member.descriptor).size() + 1);
  const Slot tiles = context.nonNull(arguments[1]);
  if (!std::ranges::all_of(tiles.alternatives(), isShared)) {
    context.refuse(fmt::format("{} reads only local arrays", name),
                   "Copy the tile into an array from one of KernelContext's allocate methods");
  }
  Value* offset = arguments.size() > 3 ? arguments[3].value : b.i32(0);
  context.check(
      b.apply(Eq, {b.apply(And, {offset, b.i32(ir::kMatrixRowBytes - 1)}), b.i32(0)}),
      {kBadArgument, messageWithInts(fmt::format("The byte offset %d of {} is not a multiple of 16", name), 1), offset,
       nullptr, ir::FaultSite::Kind::Index});

  Value* piece = pieceOfLane(b, isA, name.ends_with("Swizzled"));
  flow.forEachAlternative(tiles, [&](const Object& tile) {
    const unsigned bytes = tile.memory->element.bytes();
    const int perPiece = ir::kMatrixRowBytes / static_cast<int>(bytes);
    Value* start = b.apply(Shr, {offset, b.i32(std::countr_zero(bytes))});
    Value* index = b.add(b.mul(piece, b.i32(perPiece)), start);
    // An aligned piece cannot straddle the start of the array.
    context.checkIndex(b.add(index, b.i32(perPiece - 1)), tile.length, kBadLocalIndex);
    Op* op = appendForWarp(context, method, LoadMatrix, {index});
    op->memory = tile.memory;
    op->get<attr::MatrixLoad>().isTransposed = !isA;
    for (int i = 0; i < words; i++) flow.push(b.module.addResult(*op, ir::kI32, isA ? "a" : "b"));
  });

  const int bytes = returnDescriptor(method.member.descriptor) == "[B" ? 1 : 2;
  std::vector<Value*> elements;
  for (const Slot word : flow.pop(words)) {
    for (int i = 0; i < ir::kWordBytes / bytes; i++) elements.push_back(ir::partOfWord(b, word.value, bytes, i));
  }
  pushFragment(context, method, elements);
}

// The hardware copies only from a multiple of four bytes. From elsewhere the copy is an ordinary one.
void copyWord(Context& context, ArrayRange from, ArrayRange to) {
  ir::Builder& b = context.builder;
  ir::Memory* source = from.array->memory;
  Value* length = from.array->length;
  Value* last = b.i32((ir::kWordBytes / source->element.bytes()) - 1);
  context.checkIndex(from.start, length, kBadGlobalIndex);
  context.check(b.apply(ULt, {b.add(from.start, last), length}),
                {kBadGlobalIndex, messageWithInts("Index %d out of bounds for length %d", 2), length, length,
                 ir::FaultSite::Kind::Index});
  context.checkIndex(to.start, to.array->length, kBadLocalIndex);

  Op* choice = b.append(If, {b.apply(Eq, {b.apply(And, {from.start, last}), b.i32(0)})});
  ir::Builder aligned = b.inside(choice);
  Value* place = b.module.addResult(*aligned.access(AsyncSource, source, {from.start}), ir::kI64);
  aligned.access(AsyncCopy, to.array->memory, {to.start, place})->get<attr::Copy>().bytes = ir::kWordBytes;
  aligned.breakTo(choice);
  ir::Builder otherwise = b.inside(choice, 1);
  otherwise.store(to.array->memory, to.start, ir::loadWord(otherwise, source, from.start));
  otherwise.breakTo(choice);
}

// Between other kinds of array, the method's own code makes the copy at once.
bool startCopy(Context& context) {
  Flow& flow = context.flow;
  const auto top = flow.frame().stack.rbegin();
  if (!std::ranges::all_of(top[1].alternatives(), isBuffer) || !std::ranges::all_of(top[3].alternatives(), isShared))
    return false;
  const std::vector<Slot> arguments = flow.pop(5);
  flow.forEachAlternative(arguments[3], [&](Object& source) {
    flow.forEachAlternative(arguments[1], [&](Object& tile) {
      copyWord(context, {&source, arguments[4].value}, {&tile, arguments[2].value});
    });
  });
  return true;
}

// The instruction takes a small constant. To wait for more groups than was asked is always right.
void waitForCopies(Context& context) {
  constexpr int kMostPendingGroups = 32;
  ir::Builder& b = context.builder;
  Value* groups = context.flow.pop(2)[1].value;
  context.check(b.apply(Ge, {groups, b.i32(0)}),
                {kBadArgument, messageWithInts("asyncCopyWaitGroup cannot leave %d groups pending", 1), groups});
  b.append(AsyncWait)->get<attr::Wait>().pending =
      groups->isConstant() ? std::min(static_cast<int>(groups->bits), kMostPendingGroups) : 0;
}

}  // namespace

bool callTensorIntrinsic(Context& context, Method& method) {
  const std::string_view name = method.member.name;
  if (!name.starts_with("mma") && !name.starts_with("asyncCopy")) return false;
  context.tensorCalls++;
  if (const auto* product = std::ranges::find(kProducts, name, &Product::method); product != kProducts.end()) {
    multiply(context, method, product->format);
  } else if (name.starts_with("mmaLoad")) {
    loadFragment(context, method);
  } else if (name == "asyncCopyCommit") {
    context.flow.pop();
    context.builder.append(AsyncCommit);
  } else if (name == "asyncCopyWaitGroup") {
    waitForCopies(context);
  } else {
    return name == "asyncCopyToLocal" && startCopy(context);
  }
  return true;
}

}  // namespace tornado::bytecode
