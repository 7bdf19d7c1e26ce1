#include "jni/tool_natives.h"

#include <array>

#include "jni/boundary.h"
#include "jni/java_grid.h"
#include "jni/java_task.h"
#include "tools/doctor.h"
#include "tools/inspect.h"

namespace tornado::jni {
namespace {

jobject inspect(jobject task, jint emit, jobject architecture, jint multiprocessors, jlongArray global,
                jlongArray local) {
  ArrayTable arrays;
  jobject anchors = checked(env()->NewObjectArray(1, checked(env()->FindClass("java/lang/Object")), nullptr));
  const runtime::Task source = makeTask(task, "compile", arrays, {Ref::weak(anchors)});
  const tools::InspectionRequest request{.emit = static_cast<tools::Emit>(emit),
                                         .architecture = fromBytes(architecture),
                                         .multiprocessors = multiprocessors,
                                         .grid = gridOf(global, local)};
  const tools::Inspection result = tools::inspect(*source.translate(), request, Options::current());
  return toBytes(std::array{result.code, result.report});
}

jobject examine() {
  std::vector<std::string> texts;
  for (const tools::Finding& finding : tools::examine(Options::current())) {
    texts.insert(texts.end(), {std::to_string(static_cast<int>(finding.state)), finding.subject, finding.text});
  }
  return toBytes(texts);
}

}  // namespace

void registerToolNatives(jclass natives) {
  const std::array methods{
      method<inspect>("inspect", "(Luk/ac/manchester/tornado/internal/JavaTask;I[BI[J[J)[[B"),
      method<examine>("examine", "()[[B"),
  };
  checked(env()->RegisterNatives(natives, methods.data(), static_cast<jint>(methods.size())));
}

}  // namespace tornado::jni
