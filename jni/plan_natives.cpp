#include "jni/plan_natives.h"

#include <array>

#include "api/process.h"
#include "jni/arena_holds.h"
#include "jni/boundary.h"
#include "jni/java_grid.h"
#include "jni/java_task.h"
#include "jni/process_natives.h"
#include "jni/profile.h"
#include "runtime/plan.h"
#include "runtime/profiler.h"
#include "runtime/size_text.h"

namespace tornado::jni {
namespace {

struct JavaPlan {
  ArrayTable arrays;
  std::optional<runtime::Plan> plan;
};

JavaPlan& javaPlan(jlong handle) { return *reinterpret_cast<JavaPlan*>(handle); }
runtime::Plan& plan(jlong handle) { return *javaPlan(handle).plan; }

// Calls `visit(array, isPart)` for the object itself if it is an array, and for every array that it holds.
template <typename Visit>
void forEachArrayIn(jobject object, ArrayTable& arrays, const Visit& visit) {
  static const Upcall<jobject(jobject)> arraysIn("arraysIn", "(Ljava/lang/Object;)[Ljava/lang/Object;");
  const LocalFrame frame;
  forEachElement(arraysIn(object),
                 [&](jobject array) { visit(arrays.arrayOf(array), env()->IsSameObject(array, object) == JNI_FALSE); });
}

std::vector<runtime::Transfer> transfersOf(jobject declarations, ArrayTable& arrays) {
  // By DataTransferMode.
  constexpr std::array kUploads{runtime::Upload::FirstExecution, runtime::Upload::EveryExecution,
                                runtime::Upload::Never};
  std::vector<runtime::Transfer> transfers;
  forEachElement(declarations, [&](jobject declaration) {
    runtime::Transfer transfer{.download = Field(declaration, "download", "Z").readPrimitive() != 0,
                               .consumed = Field(declaration, "consumed", "Z").readPrimitive() != 0};
    if (const ir::Bits mode = Field(declaration, "upload", "I").readPrimitive(); mode >= 0) {
      transfer.upload = kUploads.at(mode);
    }
    jobject object = Field(declaration, "object", "Ljava/lang/Object;").readReference();
    forEachArrayIn(object, arrays, [&](std::shared_ptr<runtime::Array> array, bool isPart) {
      transfer.array = std::move(array);
      transfer.indirect = isPart;
      transfers.push_back(transfer);
    });
  });
  return transfers;
}

runtime::Graph makeGraph(jobject source, ArrayTable& arrays, Anchor& next) {
  runtime::Graph graph{.name = fromBytes(Field(source, "encodedName", "[B").readReference())};
  forEachElement(Field(source, "tasks", "[Luk/ac/manchester/tornado/internal/JavaTask;").readReference(),
                 [&](jobject task) {
                   graph.tasks.push_back(makeTask(task, graph.name, arrays, next));
                   ++next.index;
                 });
  const Ref declarations =
      Ref::weak(Field(source, "transfers", "[Luk/ac/manchester/tornado/internal/Transfer;").readReference());
  graph.transfers = [declarations, &arrays] { return transfersOf(declarations.get(), arrays); };
  graph.concurrent = Field(source, "concurrent", "Z").readPrimitive() != 0;
  return graph;
}

jlong createPlan(jobject settings, jobject sources, jobject anchors) {
  Anchor next{Ref::weak(anchors)};
  auto result = std::make_unique<JavaPlan>();
  std::vector<runtime::Graph> graphs;
  forEachElement(sources, [&](jobject source) { graphs.push_back(makeGraph(source, result->arrays, next)); });
  result->plan.emplace(api::backends(), settingsOf(settings), std::move(graphs));
  return reinterpret_cast<jlong>(result.release());
}

void destroyPlan(jlong handle) { delete &javaPlan(handle); }
runtime::GraphRange rangeOf(jint first, jint end) { return {static_cast<size_t>(first), static_cast<size_t>(end)}; }
void setOption(jlong handle, jobject name, jobject value) { plan(handle).setOption(fromBytes(name), fromBytes(value)); }
jlong parseSize(jobject text) { return static_cast<jlong>(runtime::parseSize(fromBytes(text)).value_or(0)); }
void setBatch(jlong handle, jint graph, jlong bytes) { plan(handle).setBatch(graph, bytes); }
jobject deviceOf(jlong handle, jint graph) { return indicesOf(plan(handle).deviceOf(graph)); }
jlong deviceBytes(jlong handle) { return static_cast<jlong>(plan(handle).deviceBytes()); }
void clearProfiles(jlong handle) { plan(handle).profiler().clear(); }
void freeDeviceMemory(jlong handle) { plan(handle).freeDeviceMemory(); }
jobject profileFigures(jlong handle, jint first, jint end) { return figuresOf(plan(handle).profiler(), first, end); }

void prepare(jlong handle, jint first, jint end) {
  const ArenaHolds holds;
  plan(handle).prepare(rangeOf(first, end));
}

void execute(jlong handle, jint first, jint end) {
  const ArenaHolds holds;
  plan(handle).execute(rangeOf(first, end));
}

jlong heldBytes(jlong handle) { return deviceBytes(handle) + static_cast<jlong>(javaPlan(handle).arrays.bytes()); }

jobject profileLog(jlong handle, jint first, jint end, jboolean onlyLatest) {
  return logOf(plan(handle).profiler(), first, end, onlyLatest == JNI_TRUE);
}

void setMemoryLimit(jlong handle, jlong bytes) {
  plan(handle).setMemoryLimit(bytes == 0 ? std::nullopt : std::optional<size_t>(bytes));
}

void mapRegion(jlong handle, jobject to, jobject from, jlong offset, jint fromGraph, jint toGraph) {
  const ArenaHolds holds;
  ArrayTable& arrays = javaPlan(handle).arrays;
  plan(handle).mapRegion(*arrays.arrayOf(to), *arrays.arrayOf(from), offset, fromGraph, toGraph);
}

void setCompilerFlags(jlong handle, jobject backend, jobject flags) {
  plan(handle).setCompilerFlags(fromBytes(backend), splitWords(fromBytes(flags)));
}

void setDevice(jlong handle, jint graph, jint task, jint backend, jint device) {
  plan(handle).setDevice(graph, task, {backend, device});
}

void setGrid(jlong handle, jint graph, jint task, jlongArray global, jlongArray local) {
  plan(handle).setGrid(graph, task, gridOf(global, local));
}

void fetch(jlong handle, jobject object) {
  const ArenaHolds holds;
  forEachArrayIn(object, javaPlan(handle).arrays, [&](const std::shared_ptr<runtime::Array>& array, bool /*isPart*/) {
    plan(handle).fetch(*array, 0, array->bytes());
  });
}

jobject arraysWithLegacy(jlong handle) {
  javaPlan(handle).arrays.splitOutdatedMatrices();
  return javaPlan(handle).arrays.objectsWhere(
      [&](const runtime::Array& array) { return !plan(handle).legacyOf(array).empty(); });
}

jobject legacyOf(jlong handle, jobject array) {
  return toBytes(plan(handle).legacyOf(*javaPlan(handle).arrays.arrayOf(array)));
}

void inherit(jlong handle, jobject array, jobject legacy) {
  plan(handle).inherit(javaPlan(handle).arrays.arrayOf(array), fromBytes(legacy));
}

void fetchRange(jlong handle, jobject array, jlong offset, jlong bytes) {
  const ArenaHolds holds;
  plan(handle).fetch(*javaPlan(handle).arrays.arrayOf(array), offset, bytes);
}

}  // namespace

void registerPlanNatives(jclass natives) {
  const std::array methods{
      method<referenceFieldsOf>("referenceFieldsOf", "(Ljava/lang/Object;)[J"),
      method<readReference>("readReference", "(Ljava/lang/Object;J)Ljava/lang/Object;"),
      method<createPlan>("createPlan", "([[B[Luk/ac/manchester/tornado/internal/JavaGraph;[Ljava/lang/Object;)J"),
      method<destroyPlan>("destroyPlan", "(J)V"),
      method<prepare>("prepare", "(JII)V"),
      method<execute>("execute", "(JII)V"),
      method<setOption>("setOption", "(J[B[B)V"),
      method<parseSize>("parseSize", "([B)J"),
      method<setBatch>("setBatch", "(JIJ)V"),
      method<setMemoryLimit>("setMemoryLimit", "(JJ)V"),
      method<mapRegion>("mapRegion", "(JLjava/lang/Object;Ljava/lang/Object;JII)V"),
      method<setCompilerFlags>("setCompilerFlags", "(J[B[B)V"),
      method<setDevice>("setDevice", "(JIIII)V"),
      method<setGrid>("setGrid", "(JII[J[J)V"),
      method<deviceOf>("deviceOf", "(JI)[J"),
      method<deviceBytes>("deviceBytes", "(J)J"),
      method<heldBytes>("heldBytes", "(J)J"),
      method<freeDeviceMemory>("freeDeviceMemory", "(J)V"),
      method<profileFigures>("profileFigures", "(JII)[J"),
      method<profileLog>("profileLog", "(JIIZ)[B"),
      method<trace>("trace", "([B[BJJJ)V"),
      method<clearProfiles>("clearProfiles", "(J)V"),
      method<fetch>("fetch", "(JLjava/lang/Object;)V"),
      method<arraysWithLegacy>("arraysWithLegacy", "(J)[Ljava/lang/Object;"),
      method<legacyOf>("legacyOf", "(JLjava/lang/Object;)[B"),
      method<inherit>("inherit", "(JLjava/lang/Object;[B)V"),
      method<fetchRange>("fetchRange", "(JLjava/lang/Object;JJ)V"),
  };
  checked(env()->RegisterNatives(natives, methods.data(), static_cast<jint>(methods.size())));
}

}  // namespace tornado::jni
