#pragma once

#include "base/file_view.h"

// A snapshot holds answers about files instead of the files. Code that draws a conclusion from a file's
// contents goes through `ask`, unless snapshot/extracts.h keeps what it reads. A question's wording is
// part of the snapshot's format: when its answer changes in meaning or layout, it needs a new wording.
namespace stackmend {

// In two parts, which are only put together for a book.
struct Question {
  std::string_view wording;
  std::string_view subject;
  // The answer only adds to a finding, which stands without it.
  bool is_detail = false;

  std::string text() const {
    return subject.empty() ? std::string(wording) : std::string(wording) + " " + std::string(subject);
  }
};

// A view that writes answers down, or that has nothing but the answers of a snapshot.
class AnswerBook : public FileView {
 public:
  virtual bool is_recording() const = 0;
  // Only a recording book calls `work_out`. The other notes what it lacks, and answers with an empty text.
  virtual const std::string& answer(const std::string& path, const Question& question,
                                    const std::function<std::string()>& work_out) const = 0;
};

// Null for any other view.
inline const AnswerBook* answer_book_of(const FileView& files) {
  return dynamic_cast<const AnswerBook*>(&files);
}

inline bool is_being_recorded(const FileView& files) {
  return answer_book_of(files) != nullptr && answer_book_of(files)->is_recording();
}

// What `work_out` gives. `write` makes a text of that, and `read` must make do with any text.
template <typename WorkOut, typename Write, typename Read>
auto ask(const FileView& files, const std::string& path, Question question, const WorkOut& work_out,
         const Write& write, const Read& read) -> decltype(work_out()) {
  const AnswerBook* book = answer_book_of(files);
  if (book == nullptr) return work_out();
  std::optional<decltype(work_out())> fresh;
  const std::string& text =
      book->answer(path, question, [&]() -> std::string { return write(fresh.emplace(work_out())); });
  if (fresh) return std::move(*fresh);
  return read(text);
}

template <typename WorkOut>
std::string ask_text(const FileView& files, const std::string& path, Question question,
                     const WorkOut& work_out) {
  const AnswerBook* book = answer_book_of(files);
  const auto as_text = [&] { return std::string(work_out()); };
  return book == nullptr ? as_text() : book->answer(path, question, as_text);
}

template <typename WorkOut>
bool ask_if(const FileView& files, const std::string& path, Question question, const WorkOut& work_out) {
  if (answer_book_of(files) == nullptr) return work_out();
  return ask_text(files, path, question, [&] { return work_out() ? "yes" : "no"; }) == "yes";
}

}  // namespace stackmend
