// Writes the few small class files that stand in for what a JVM would supply.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tornado::api {

// Of a static method's caller, as the JVM makes for a lambda: `apply` takes every argument as an object.
std::string lambdaClass(std::string_view name, std::string_view owner, std::string_view method,
                        std::string_view descriptor);

// A class of the JDK, for a class path that has none: the constructors, boxes and intrinsics that plain arithmetic
// needs. Any other class has no members.
std::string standInClass(std::string_view name);

}  // namespace tornado::api
