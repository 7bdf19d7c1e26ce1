// Prints one kernel or routine as C: names, statements and structured control. The dialect spells the rest, through
// this class.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "codegen/dialect.h"
#include "codegen/layout.h"
#include "codegen/lines.h"
#include "codegen/namer.h"
#include "ir/ir.h"

namespace tornado::codegen {

std::string symbolOf(const ir::Function& routine);

class Printer {
 public:
  // `namer` holds the names of file scope. The kernel's parameters and buffers get theirs first.
  Printer(const ir::Module& module, const ir::Function& kernel, const Dialect& dialect, std::string symbol,
          Namer namer);

  const ir::Module& module() const { return module_; }
  const ir::Function& kernel() const { return kernel_; }
  const std::string& symbol() const { return symbol_; }
  std::string text() const { return render(lines_); }

  // A line with the position of the op being printed, and one for which that is not worth a #line.
  void line(std::string text);
  void plainLine(std::string text);
  // "header {" and "}", indenting what is between.
  void open(std::string_view header);
  void close();

  std::string freshName(std::string_view hint) { return namer_.fresh(hint); }
  const std::string& name(const ir::Memory* memory);
  // What a `call` calls.
  std::string callee(const ir::Op& call) const;
  // The variable that holds a value. Declaring it is up to the caller.
  const std::string& name(const ir::Value* value);
  // In the value's own signed type.
  Expression value(const ir::Value* value) { return asSigned(wrapping(value)); }
  // Possibly in its unsigned twin, which will do for assigning, and for subscripts.
  Expression wrapping(const ir::Value* value);
  Expression opposite(const ir::Value* condition);
  // Declares the value's variable, with this initialiser.
  void define(const ir::Value* value, const Expression& initial);
  // Spells the value as this from now on. The expression must be cheap and unchanging.
  void bind(const ir::Value* value, Expression expression);

  // Prints a function's body. A final `return` is left to the closing brace.
  void region(const ir::Region& region);
  // Prints a routine that uses the kernel's own memories, as a C++ lambda.
  void defineInnerRoutine(int number);
  // A line to stand before the head of the next loop.
  void pragmaForLoop(std::string pragma) { pragma_ = std::move(pragma); }

 private:
  struct Jump {
    ir::Opcode code;
    const ir::Op* target;
    bool operator==(const Jump&) const = default;
  };
  // The jumps that running off the end of a region amounts to.
  using Tail = std::vector<Jump>;
  struct Scope {
    const ir::Op* op;
    std::string breakLabel;
    std::string continueLabel;
  };
  struct Move {
    const ir::Value* destination;
    const ir::Value* source;
  };

  Expression spell(const ir::Op& op);
  void statements(const ir::Region& region, const Tail& tail, size_t first = 0);
  void statement(const ir::Op& op);
  void assign(const std::string& destination, const Expression& source);

  void control(const ir::Op& op, Tail tail);
  void branch(const ir::Op& op, const Tail& tail);
  std::string onOneLine(const ir::Op& branch, const std::vector<Line>& arm) const;
  void loop(const ir::Op& op);
  void iteration(const ir::Op& op, size_t first);
  std::string stepOf(const ForLoop& loop, const ir::Value* variable, bool isUnsigned);
  void shareResultsWithArguments(const ir::Op& loop);
  void declareResults(const ir::Op& op);
  void braceFrom(size_t firstLine);
  void jump(const ir::Op& op, const Tail& tail);
  std::vector<Move> movesOf(const ir::Op& jump);
  void assignAtOnce(std::vector<Move> moves);
  bool reads(const ir::Value* expression, const std::string& variable);

  const ir::Module& module_;
  const ir::Function& kernel_;
  const Dialect& dialect_;
  std::string symbol_;
  Namer namer_;
  Layout layout_;
  std::string pragma_;
  std::unordered_map<const ir::Value*, Expression> spellings_;
  std::unordered_map<const ir::Memory*, std::string> memoryNames_;
  std::unordered_map<int, std::string> innerRoutines_;
  std::deque<ir::Value> copies_;
  std::vector<Scope> scopes_;
  std::vector<Line> lines_;
  int depth_ = 0;
  const ir::Location* location_ = nullptr;
  bool needsExactLine_ = false;
};

}  // namespace tornado::codegen
