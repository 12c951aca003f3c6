// What each parser must do with any bytes at all. The fuzzers and the test suite both check it.
#pragma once

#include <string>

namespace steep::test {

/// These say whether the bytes were accepted. They throw std::logic_error if a parser breaks a promise.
bool check_matrix_market(const std::string& bytes);
bool check_npy(const std::string& bytes);

}  // namespace steep::test
