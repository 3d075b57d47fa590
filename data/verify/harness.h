// Runs a job of `stackmend verify` in a C++ library, as harness.py does in Python. It is C++11, for old
// toolkits. A Runner has a type Value, and the methods that Task and serve call.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace harness {

using Words = std::vector<std::string>;
using Numbers = std::vector<int64_t>;

// This installation was not made for the device.
struct Unbuilt : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The library has no such operation or type.
struct Lacks : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Shown {
  std::string place;
  std::string type;
  Numbers shape;
  std::vector<double> numbers;
};

inline void say(const std::string& record, std::string text = "") {
  for (char& c : text) c = c == '\n' ? '\v' : c;
  std::printf("\n@stackmend %s %s\n", record.c_str(), text.c_str());
  std::fflush(stdout);
}

inline std::string exact(double number) {
  char text[32];
  std::snprintf(text, sizeof text, " %.17g", number);
  return text;
}

inline double seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <typename Runner>
class Task {
 public:
  Task(Runner& runner, const char* data_path) : m_runner(runner), m_data_path(data_path) {}

  void obey(const std::string& line) {
    std::istringstream stream(line);
    std::string command;
    Words words;
    stream >> command;
    for (std::string word; stream >> word;) words.push_back(word);
    if (command == "input") input(words);
    if (command == "do") evaluate({words}, m_values);
    if (command == "step") m_steps.push_back(words);
    if (command == "update") m_updates.push_back(words);
    if (command == "batch") m_batch = words;
    if (command == "show") show(m_runner.get(m_values.at(words[0])));
    if (command == "train") train(std::stoi(words[0]), Words(words.begin() + 1, words.end()));
    if (command == "time") time();
  }

 private:
  using Value = typename Runner::Value;
  using Values = std::map<std::string, Value>;

  void input(const Words& words) {
    Numbers shape;
    for (size_t i = 4; i < words.size(); ++i) shape.push_back(std::stoll(words[i]));
    size_t length = words[2] == "uint8" ? 1 : sizeof(double);
    for (const int64_t size : shape) length *= size;
    std::vector<char> bytes(length);
    std::ifstream data(m_data_path, std::ios::binary);
    data.seekg(std::stoll(words[3])).read(bytes.data(), length);
    m_values[words[0]] = m_runner.put(bytes.data(), words[2], words[1], shape);
  }

  void evaluate(const std::vector<Words>& steps, Values& values) {
    for (const Words& words : steps) {
      std::vector<Value> operands;
      Numbers numbers;
      for (size_t i = 2; i < words.size(); ++i) {
        if (values.count(words[i]) != 0) {
          operands.push_back(values[words[i]]);
        } else {
          numbers.push_back(std::stoll(words[i]));
        }
      }
      values[words[0]] = m_runner.apply(words[1], operands, numbers);
    }
  }

  static void show(const Shown& shown) {
    std::string text = shown.place + " " + shown.type + " " + std::to_string(shown.shape.size());
    for (const int64_t size : shown.shape) text += " " + std::to_string(size);
    for (const double number : shown.numbers) text += exact(number);
    say("value", text);
  }

  void report_step(int number, const Value& loss) {
    const std::string text = std::to_string(number) + exact(m_runner.get(loss).numbers.at(0));
    say("step", text + exact(seconds()));
  }

  void train(int count, const Words& names) {
    for (int index = 0; index < count; ++index) {
      Values values = m_values;
      for (size_t i = 1; i < m_batch.size(); ++i) {
        const int64_t size = std::stoll(m_batch[0]);
        Value& whole = values[m_batch[i]];
        whole = m_runner.apply("rows", {whole}, {index * size % (m_runner.rows(whole) - size + 1), size});
      }
      for (const std::string& name : names) values[name] = m_runner.leaf(values[name]);
      evaluate(m_steps, values);
      m_runner.backward(values["loss"]);
      for (const std::string& name : names) m_values["d_" + name] = m_runner.gradient(values[name]);
      evaluate(m_updates, m_values);
      report_step(index + 1, values["loss"]);
    }
  }

  void time() {
    const int most_runs = 50;
    const double timed_seconds = 0.1;
    double end = 0;
    for (int number = 1; number <= 2 || (number < most_runs && seconds() < end); ++number) {
      evaluate(m_steps, m_values);
      report_step(number, m_values["loss"]);
      if (number == 1) end = seconds() + timed_seconds;
    }
  }

  Runner& m_runner;
  const char* m_data_path;
  Values m_values;
  std::vector<Words> m_steps;
  std::vector<Words> m_updates;
  Words m_batch;  // the size, then the names
};

template <typename Runner>
void run_job(Runner& runner, const char* job_path, const char* data_path) {
  std::ifstream job(job_path);
  Words lines;
  for (std::string line; std::getline(job, line);) {
    lines.push_back(line);
    if (line != "done") continue;
    try {
      Task<Runner> task(runner, data_path);
      for (const std::string& each : lines) task.obey(each);
      say("done");
    } catch (const Lacks& lack) {
      say("lacks", lack.what());
    } catch (const std::exception& error) {
      say("raised", error.what());
    }
    lines.clear();
  }
}

// The arguments are the job, its data and the device.
template <typename Runner>
int serve(char** arguments) {
  Runner runner;
  say("ready", runner.version());
  try {
    say("device", runner.open(arguments[3]));
    run_job(runner, arguments[1], arguments[2]);
    say("offers", runner.offers());
  } catch (const Unbuilt& reason) {
    say("unbuilt", reason.what());
  } catch (const std::exception& error) {
    say("unreachable", error.what());
  }
  say("end");
  return 0;
}

}  // namespace harness
