// A plan may have hundreds of tasks of one kernel, and what there is to say of it is said once.
#pragma once

#include <set>
#include <string>

#include "support/log.h"

namespace tornado::runtime {

class OnceWarnings {
 public:
  // `topic` stands for all the texts that count as the same.
  void say(const std::string& topic, const std::string& text) {
    if (isNew(topic)) warn("{}", text);
  }
  bool isNew(const std::string& topic) { return topics_.insert(topic).second; }

 private:
  std::set<std::string> topics_;
};

}  // namespace tornado::runtime
