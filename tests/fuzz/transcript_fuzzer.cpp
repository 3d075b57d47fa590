#include "verify/judge.h"
#include "verify/known_answers.h"
#include "verify/models.h"

// The first byte chooses a task, and each line after it is a record of a runner that has begun that task.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace stackmend;
  using namespace stackmend::verify;
  static const std::vector<Task> k_answers = known_answers();
  static const Task k_speed = speed_task(), k_training = generated_training_task();
  if (size == 0) return 0;
  const Tasks tasks = {&k_answers[static_cast<unsigned char>(data[0]) % k_answers.size()], &k_speed,
                       &k_training};
  const std::string records = replace_all(std::string_view(data + 1, size - 1), "\n", "\n@stackmend ");
  for (const char* start : {"", "@stackmend ready\n@stackmend device\n@stackmend "}) {
    TranscriptReader reader(tasks);
    reader.feed(start + records + "\n");
    DeviceRun run{"numpy", "", "cpu"};
    judge(tasks, reader.transcript(), Arithmetic::cpu, run);
  }
  return 0;
}
