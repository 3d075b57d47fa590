#include "snapshot/snapshot_answers.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/format.h"
#include "base/task_queue.h"

namespace stackmend {
namespace {

void append_json_string(std::string& out, const std::string& text) {
  out += nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
}

void append_member(std::string& out, const FileAnswers& file) {
  append_json_string(out, file.path);
  out += ": {";
  for (const auto& [question, answer] : file.answers) {
    if (out.back() != '{') out += ", ";
    append_json_string(out, question);
    out += ": ";
    append_json_string(out, answer);
  }
  out += '}';
}

// Builds no document, in which a crafted text could take many times its size.
class AnswersReader : public nlohmann::json_sax<nlohmann::json> {
 public:
  std::vector<FileAnswers> files;
  size_t rows = 0;

  bool start_object(size_t) override { return ++m_depth <= 2; }
  bool end_object() override { return m_depth-- > 0; }
  bool key(std::string& text) override {
    if (m_depth == 1) files.push_back({text});
    m_question = text;
    return ++rows <= k_most_answer_rows;
  }
  bool string(std::string& text) override {
    rows += count_line_ends(text);
    if (m_depth == 2) files.back().answers.emplace(m_question, text);
    return m_depth == 2 && rows <= k_most_answer_rows;
  }

  bool null() override { return false; }
  bool boolean(bool) override { return false; }
  bool number_integer(number_integer_t) override { return false; }
  bool number_unsigned(number_unsigned_t) override { return false; }
  bool number_float(number_float_t, const std::string&) override { return false; }
  bool binary(binary_t&) override { return false; }
  bool start_array(size_t) override { return false; }
  bool end_array() override { return false; }
  bool parse_error(size_t, const std::string&, const nlohmann::json::exception&) override { return false; }

 private:
  int m_depth = 0;
  std::string m_question;
};

}  // namespace

Strings answers_text(const std::vector<FileAnswers>& files, const PiecePacker& pack) {
  constexpr size_t k_piece_size = size_t{256} << 10;
  std::vector<size_t> starts;
  size_t size = k_piece_size;
  for (size_t i = 0; i < files.size(); ++i) {
    if (size >= k_piece_size) {
      starts.push_back(i);
      size = 0;
    }
    size += files[i].path.size();
    for (const auto& [question, answer] : files[i].answers) size += question.size() + answer.size();
  }
  Strings pieces(starts.size());
  starts.push_back(files.size());
  parallel_for(pieces.size(), [&](size_t piece) {
    std::string text;
    text.reserve(2 * k_piece_size);
    for (size_t i = starts[piece]; i < starts[piece + 1]; ++i) {
      append_member(text, files[i]);
      text += i + 1 < files.size() ? ",\n" : "\n";
    }
    pieces[piece] = pack(text);
  });
  return pieces;
}

std::vector<FileAnswers> parse_answers(std::string_view object) {
  AnswersReader reader;
  if (nlohmann::json::sax_parse(object, &reader)) return std::move(reader.files);
  if (reader.rows <= k_most_answer_rows)
    throw InputError("is damaged: its `answers` are not what they should be");
  throw InputError(
      compose("has more than {} rows of answers, the most that a snapshot may have", k_most_answer_rows));
}

size_t count_answer_rows(const std::vector<FileAnswers>& files) {
  size_t rows = files.size();
  for (const FileAnswers& file : files) {
    for (const auto& [question, answer] : file.answers) rows += 1 + count_line_ends(answer);
  }
  return rows;
}

}  // namespace stackmend
