#pragma once

#include <functional>

#include "model/snapshot.h"

// The last and heavy member of a snapshot's JSON: {"PATH": {"QUESTION": "ANSWER", ...}, ...}.
namespace stackmend {

inline constexpr size_t k_most_answer_rows = 4'000'000;

// Gets each piece on the thread that wrote it, while it is still in the CPU's cache.
using PiecePacker = std::function<std::string(std::string_view piece)>;

// Its members, in pieces of a size that is worth a thread.
Strings answers_text(const std::vector<FileAnswers>& files, const PiecePacker& pack);

// From the whole object. Throws InputError, as parse_snapshot does.
std::vector<FileAnswers> parse_answers(std::string_view object);

// An answer, and each of its rows, counts against the limit.
size_t count_answer_rows(const std::vector<FileAnswers>& files);

}  // namespace stackmend
