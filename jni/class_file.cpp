#include "jni/class_file.h"

#include <algorithm>
#include <map>

#include "support/error.h"

namespace tornado::jni {
namespace {

constexpr uint32_t kMagic = 0xCAFEBABE;
constexpr uint32_t kMajorVersion = 65;
constexpr uint32_t kMaxU2 = 0xFFFF;
constexpr char kUtf8Tag = 1;
constexpr char kClassTag = 7;
constexpr jint kNativeOrAbstract = 0x0100 | 0x0400;

// Big-endian, as class files are.
struct Bytes {
  void u2(size_t value) { data.append({static_cast<char>(value >> 8), static_cast<char>(value)}); }
  void u4(size_t value) {
    u2(value >> 16);
    u2(value);
  }
  void add(std::span<const unsigned char> bytes) { data.append(bytes.begin(), bytes.end()); }

  std::string data;
};

class ClassWriter {
 public:
  explicit ClassWriter(jclass type) : type_(type) {
    jint size = 0;
    JvmtiResult<unsigned char> pool;
    check(jvmti()->GetConstantPool(type, &poolCount_, &size, pool.out()), "GetConstantPool");
    pool_.add(pool.first(size));
  }

  std::string write() {
    jint modifiers = 0;
    check(jvmti()->GetClassModifiers(type_, &modifiers), "GetClassModifiers");
    body_.u2(modifiers);
    body_.u2(classEntry(nameOf(type_)));
    writeSupertypes();
    writeFields();
    writeMethods();
    writeSourceFile();

    Bytes file;
    file.u4(kMagic);
    file.u4(kMajorVersion);
    file.u2(poolCount_);
    return file.data + pool_.data + body_.data;
  }

 private:
  // The code refers to the JVM's pool by index, so ours go after it.
  size_t newEntry(char tag) {
    if (poolCount_ == kMaxU2) fail(ErrorKind::Unsupported, "The class {} has too many constants", nameOf(type_));
    pool_.data += tag;
    return poolCount_++;
  }

  size_t utf8Entry(const std::string& text) {
    size_t& index = utf8Entries_[text];
    if (index == 0) {
      index = newEntry(kUtf8Tag);
      pool_.u2(text.size());
      pool_.data += text;
    }
    return index;
  }

  size_t classEntry(const std::string& name) {
    const size_t text = utf8Entry(name);
    const size_t index = newEntry(kClassTag);
    pool_.u2(text);
    return index;
  }

  void writeAttribute(Bytes& out, const std::string& name, const Bytes& contents) {
    out.u2(utf8Entry(name));
    out.u4(contents.data.size());
    out.data += contents.data;
  }

  void writeSupertypes() {
    jclass superclass = env()->GetSuperclass(type_);
    const std::string name = superclass != nullptr ? nameOf(superclass) : "java/lang/Object";
    body_.u2(name == nameOf(type_) ? 0 : classEntry(name));

    jint count = 0;
    JvmtiResult<jclass> interfaces;
    check(jvmti()->GetImplementedInterfaces(type_, &count, interfaces.out()), "GetImplementedInterfaces");
    body_.u2(count);
    for (jclass implemented : interfaces.first(count)) body_.u2(classEntry(nameOf(implemented)));
  }

  void writeMember(jint modifiers, const char* name, const char* descriptor) {
    body_.u2(modifiers);
    body_.u2(utf8Entry(name));
    body_.u2(utf8Entry(descriptor));
  }

  void writeFields() {
    jint count = 0;
    JvmtiResult<jfieldID> fields;
    check(jvmti()->GetClassFields(type_, &count, fields.out()), "GetClassFields");
    body_.u2(count);
    for (jfieldID field : fields.first(count)) {
      jint modifiers = 0;
      JvmtiResult<char> name;
      JvmtiResult<char> descriptor;
      check(jvmti()->GetFieldModifiers(type_, field, &modifiers), "GetFieldModifiers");
      check(jvmti()->GetFieldName(type_, field, name.out(), descriptor.out(), nullptr), "GetFieldName");
      writeMember(modifiers, name.get(), descriptor.get());
      body_.u2(0);
    }
  }

  void writeMethods() {
    jint count = 0;
    JvmtiResult<jmethodID> methods;
    check(jvmti()->GetClassMethods(type_, &count, methods.out()), "GetClassMethods");
    body_.u2(count);
    for (jmethodID method : methods.first(count)) {
      jint modifiers = 0;
      JvmtiResult<char> name;
      JvmtiResult<char> descriptor;
      check(jvmti()->GetMethodModifiers(method, &modifiers), "GetMethodModifiers");
      check(jvmti()->GetMethodName(method, name.out(), descriptor.out(), nullptr), "GetMethodName");
      writeMember(modifiers, name.get(), descriptor.get());
      const bool hasCode = (modifiers & kNativeOrAbstract) == 0;
      body_.u2(hasCode ? 1 : 0);
      if (hasCode) writeAttribute(body_, "Code", codeOf(method));
    }
  }

  Bytes codeOf(jmethodID method) {
    jint locals = 0;
    jint length = 0;
    JvmtiResult<unsigned char> instructions;
    check(jvmti()->GetMaxLocals(method, &locals), "GetMaxLocals");
    check(jvmti()->GetBytecodes(method, &length, instructions.out()), "GetBytecodes");
    Bytes code;
    code.u2(std::min<uint32_t>(2 * length, kMaxU2));  // a bound on the stack: no byte of code pushes more than two
    code.u2(locals);
    code.u4(length);
    code.add(instructions.first(length));
    code.u2(0);  // exception table

    jint count = 0;
    JvmtiResult<jvmtiLineNumberEntry> table;
    const bool hasLines = jvmti()->GetLineNumberTable(method, &count, table.out()) == JVMTI_ERROR_NONE;
    code.u2(hasLines ? 1 : 0);
    if (!hasLines) return code;
    Bytes lines;
    lines.u2(count);
    for (const jvmtiLineNumberEntry& entry : table.first(count)) {
      lines.u2(entry.start_location);
      lines.u2(entry.line_number);
    }
    writeAttribute(code, "LineNumberTable", lines);
    return code;
  }

  void writeSourceFile() {
    JvmtiResult<char> name;
    const bool known = jvmti()->GetSourceFileName(type_, name.out()) == JVMTI_ERROR_NONE;
    body_.u2(known ? 1 : 0);
    if (!known) return;
    Bytes contents;
    contents.u2(utf8Entry(name.get()));
    writeAttribute(body_, "SourceFile", contents);
  }

  jclass type_;
  jint poolCount_ = 0;
  Bytes pool_;
  Bytes body_;  // what follows the pool
  std::map<std::string, size_t> utf8Entries_;
};

}  // namespace

std::string reconstructClassFile(jclass type) { return ClassWriter(type).write(); }

}  // namespace tornado::jni
