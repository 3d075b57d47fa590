#include "verify/task.h"

namespace stackmend::verify {

Steps parse_steps(std::string_view text) {
  Steps steps;
  for (const std::string_view each : split(text, ';')) {
    const std::vector<std::string_view> words = split_words(each);
    if (words.empty()) continue;
    Step& step = steps.emplace_back(Step{std::string(words[0]), std::string(words.at(2))});
    for (size_t i = 3; i < words.size(); ++i) {
      if (is_letter(words[i][0])) {
        step.operands.emplace_back(words[i]);
      } else {
        step.numbers.push_back(std::stoll(std::string(words[i])));
      }
    }
  }
  return steps;
}

Strings Task::operations() const {
  Strings names;
  for (const Steps* steps : {&setup, &forward, &update, &finish}) {
    for (const Step& step : *steps) add_once(names, step.operation);
  }
  for (const Step& step : parameters.empty() ? Steps() : forward)
    add_once(names, "gradient of " + step.operation);
  return names;
}

Strings Task::types() const {
  Strings names;
  for (const Input& input : inputs) add_once(names, input.tensor.type);
  return names;
}

}  // namespace stackmend::verify
