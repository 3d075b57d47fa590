#include "verify/models.h"

#include <cmath>

#include "base/format.h"
#include "verify/reference.h"

namespace stackmend::verify {
namespace {

constexpr size_t k_pixels = 784;
constexpr size_t k_digits = 10;
constexpr size_t k_rows_predicted_at_once = 1000;

void append(Steps& steps, const std::string& text) {
  for (Step& step : parse_steps(text)) steps.push_back(std::move(step));
}

void add_constant(Task& task, const std::string& name, double value) {
  task.inputs.push_back({name, {.values = {value}}});
}

// Uniform within 1/sqrt(fan_in), as PyTorch starts its layers. Without a fan_in, zeros.
void add_parameter(Task& task, const std::string& name, const Shape& shape, size_t fan_in) {
  const double bound = fan_in == 0 ? 0 : 1 / std::sqrt(fan_in);
  task.inputs.push_back({name, RandomNumbers(name).tensor("float32", shape, -bound, bound)});
  task.parameters.push_back(name);
}

void descend(Task& task, double rate) {
  add_constant(task, "rate", rate);
  for (const std::string& name : task.parameters)
    append(task.update, compose("t = multiply d_{0} rate; {0} = subtract {0} t", name));
}

// Kingma and Ba's algorithm 1, with both corrections of the bias folded into the rate, as in their section 2.
void descend_by_adam(Task& task, double rate) {
  for (const Input& input : std::vector(task.inputs.end() - std::ssize(task.parameters), task.inputs.end())) {
    for (const char* moment : {"m_", "v_"})
      task.inputs.push_back({moment + input.name,
                             {.shape = input.tensor.shape, .values = {}},
                             std::string(input.tensor.values.size(), 0)});
  }
  const std::pair<const char*, double> constants[] = {{"rate", rate}, {"beta1", 0.9},   {"beta2", 0.999},
                                                      {"rest1", 0.1}, {"rest2", 0.001}, {"epsilon", 1e-8},
                                                      {"one", 1},     {"power1", 1},    {"power2", 1}};
  for (const auto& [name, value] : constants) add_constant(task, name, value);
  append(
      task.update,
      "power1 = multiply power1 beta1; power2 = multiply power2 beta2; t = subtract one power2; t = sqrt t;"
      "pace = multiply rate t; t = subtract one power1; pace = divide pace t");
  for (const std::string& name : task.parameters) {
    append(task.update, compose("t = multiply d_{0} rest1; m_{0} = multiply m_{0} beta1; m_{0} = add m_{0} t;"
                                "t = multiply d_{0} d_{0}; t = multiply t rest2; v_{0} = multiply v_{0} "
                                "beta2; v_{0} = add v_{0} t;"
                                "t = sqrt v_{0}; t = add t epsilon; t = divide m_{0} t; t = multiply t pace; "
                                "{0} = subtract {0} t",
                                name));
  }
}

// The gradient by the logits, as `e`. A weight's gradient transposes the narrow factor, not the images.
std::string error_steps(size_t classes) {
  return compose("p = softmax logits 1; e = one_hot labels {}; e = subtract p e; e = divide e count;",
                 classes);
}

// Each of these networks takes x to logits.
std::string linear_network(Task& task) {
  add_parameter(task, "w", {k_pixels, k_digits}, 0);
  add_parameter(task, "b", {k_digits}, 0);
  append(task.backward,
         error_steps(k_digits) + "d_b = sum e 0; t = transpose e; t = matmul t x; d_w = transpose t");
  return "h = matmul x w; logits = add h b";
}

std::string two_layer_network(Task& task, size_t inputs, size_t hidden, size_t classes) {
  add_parameter(task, "w1", {inputs, hidden}, inputs);
  add_parameter(task, "b1", {hidden}, inputs);
  add_parameter(task, "w2", {hidden, classes}, hidden);
  add_parameter(task, "b2", {classes}, hidden);
  append(task.backward, error_steps(classes) +
                            "d_b2 = sum e 0; t = transpose h; d_w2 = matmul t e;"
                            "t = transpose w2; e = matmul e t; t = sign h; e = multiply e t;"
                            "d_b1 = sum e 0; t = transpose e; t = matmul t x; d_w1 = transpose t");
  return "h = matmul x w1; h = add h b1; h = relu h; logits = matmul h w2; logits = add logits b2";
}

// A bias is added after the pooling, which gives the same for a quarter of the work.
std::string convolutional_network(Task& task) {
  add_parameter(task, "f1", {32, 1, 5, 5}, 25);
  add_parameter(task, "c1", {32, 1, 1}, 25);
  add_parameter(task, "f2", {64, 32, 5, 5}, 800);
  add_parameter(task, "c2", {64, 1, 1}, 800);
  add_parameter(task, "w1", {1024, 1024}, 1024);
  add_parameter(task, "b1", {1024}, 1024);
  add_parameter(task, "w2", {1024, k_digits}, 1024);
  add_parameter(task, "b2", {k_digits}, 1024);
  return "h = reshape x -1 1 28 28; h = conv2d h f1 1 0; h = max_pool h 2; h = add h c1;"
         "h = conv2d h f2 1 0; h = max_pool h 2; h = add h c2; h = reshape h -1 1024;"
         "h = matmul h w1; h = add h b1; h = relu h; DROPOUT; logits = matmul h w2; logits = add logits b2";
}

// Dropout's choices are data, so that no framework's own random numbers come in. Their number of rows has
// nothing in common with that of the images, so each image meets ever new ones.
Input dropout_masks() {
  Input masks{"masks", {.shape = {8446, 1024}}};
  masks.bytes.resize(element_count(masks.tensor.shape));
  RandomNumbers random("masks");
  for (char& each : masks.bytes) each = random.between(0, 1) < 0.5 ? 0 : 2;
  return masks;
}

void train_and_test(Task& task, const std::string& network) {
  task.kind = Task::Kind::training;
  task.operation = "training";
  append(task.forward,
         replace_all(network, "DROPOUT", "h = multiply h masks") + "; loss = cross_entropy logits labels");
  const size_t count = task.goal.labels.size();
  for (size_t start = 0; start < count; start += k_rows_predicted_at_once) {
    task.shown.push_back(compose("guesses{}", task.shown.size()));
    append(task.finish, compose("x = rows test {} {}; {}; {} = argmax logits 1", start,
                                std::min(k_rows_predicted_at_once, count - start),
                                replace_all(network, "DROPOUT", ""), task.shown.back()));
  }
}

struct Points {
  Tensor places;
  Tensor labels;
};

Points clustered_points(const Tensor& centres, size_t count, std::string_view seed) {
  const size_t classes = centres.shape[0], dimensions = centres.shape[1];
  Points points{RandomNumbers(seed).tensor("float32", {count, dimensions}, -1, 1), {"int32", {count}}};
  for (size_t i = 0; i < count; ++i) points.labels.values.push_back(static_cast<double>(i % classes));
  for (size_t i = 0; i < points.places.values.size(); ++i)
    points.places.values[i] += centres.values[i % centres.values.size()];
  return points;
}

}  // namespace

Task mnist_task(const std::string& model, Mnist data) {
  const size_t count = data.train_labels.size();
  Task task{.name = "mnist " + model, .setup = parse_steps("x = divide x white; test = divide test white")};
  task.inputs.push_back({"x", {.shape = {count, k_pixels}}, std::move(data.train_images)});
  task.inputs.push_back({"labels", {"int32", {count}}, std::move(data.train_labels)});
  task.inputs.push_back(
      {"test", {.shape = {data.test_labels.size(), k_pixels}}, std::move(data.test_images)});
  add_constant(task, "white", 255);
  add_constant(task, "count", static_cast<double>(count));
  task.goal.labels = std::move(data.test_labels);
  if (model == "linear") {
    train_and_test(task, linear_network(task));
    descend(task, 1.0);
    task.step_count = 200;
    task.goal = {task.goal.labels, 91.68, 2.302585, 0.313977, 1e-4, 0.02};
    return task;
  }
  const bool is_mlp = model == "mlp";
  train_and_test(task,
                 is_mlp ? two_layer_network(task, k_pixels, 128, k_digits) : convolutional_network(task));
  descend_by_adam(task, 1e-3);
  task.step_count = is_mlp ? 1000 : 5000;
  task.goal.accuracy = is_mlp ? 97.44 : 99.20;
  task.goal.accuracy_tolerance = 0.4;
  if (is_mlp) return task;
  task.inputs.push_back(dropout_masks());
  task.batch_size = 256;
  task.batched = {"x", "labels", "masks"};
  return task;
}

Task generated_training_task() {
  constexpr size_t k_classes = 4, k_dimensions = 8, k_count = 96;
  const Tensor centres = RandomNumbers("centres").tensor("float32", {k_classes, k_dimensions}, -1, 1);
  const Points train = clustered_points(centres, k_count, "train");
  const Points test = clustered_points(centres, 200, "test");
  Task task{.name = "training on generated data",
            .inputs = {{"x", train.places}, {"labels", train.labels}, {"test", test.places}},
            .step_count = 40,
            .goal = {.loss_tolerance = 5e-4, .accuracy_tolerance = 1}};
  add_constant(task, "count", k_count);
  for (const double label : test.labels.values) task.goal.labels += static_cast<char>(label);
  train_and_test(task, two_layer_network(task, k_dimensions, 12, k_classes));
  descend(task, 0.5);
  const ReferenceRun reference = run_reference(task);
  task.goal.first_loss = reference.losses.front();
  task.goal.last_loss = reference.losses.back();
  task.goal.accuracy = accuracy_of(reference.shown, task.goal.labels).value();
  return task;
}

std::optional<double> accuracy_of(const std::vector<Tensor>& predictions, std::string_view labels) {
  std::vector<double> guesses;
  for (const Tensor& each : predictions)
    guesses.insert(guesses.end(), each.values.begin(), each.values.end());
  if (guesses.size() != labels.size()) return std::nullopt;
  double right = 0;
  for (size_t i = 0; i < labels.size(); ++i) right += guesses[i] == labels[i] ? 1 : 0;
  return 100 * right / static_cast<double>(labels.size());
}

}  // namespace stackmend::verify
