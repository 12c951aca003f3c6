// Gives a sparse matrix's pattern other values, and transposes it.
//
// The layout of a matrix depends only on its pattern. So the host works out once which entry goes where, and from then
// on a gather puts any array of values in place.
#include <mutex>
#include <numeric>
#include <steep/make.hpp>

#include "core/support/locks.hpp"
#include "lib/language/compose.hpp"
#include "lib/language/sparse_data.hpp"

namespace steep::detail {

struct PatternTables {
  /// A value that is made when it is first needed. Of threads that race to make it, all get the first one's.
  template <class T>
  class MadeOnce {
   public:
    template <class Make>
    const T& get(Make make) {
      {
        const std::lock_guard lock(mutex_);
        if (value_) return *value_;
      }
      T made = make();
      const std::lock_guard lock(mutex_);
      return value_ ? *value_ : value_.emplace(std::move(made));
    }

   private:
    ObjectMutex mutex_;
    std::optional<T> value_;
  };

  /// For each element of an array of the matrix, the number of the entry that it holds, or -1.
  struct Entries {
    Value whole, blocks, diagonal;
  };

  MadeOnce<Value> values;  ///< the original's
  MadeOnce<Entries> entries;
  MadeOnce<std::shared_ptr<const SparseData>> transpose;  ///< of the original
  MadeOnce<Value> entries_of_transpose;                   ///< for each of its entries, the one that it comes from
};

std::shared_ptr<PatternTables> empty_pattern_tables() { return std::make_shared<PatternTables>(); }

namespace {

/// In the narrowest type that can count a matrix's entries.
Value array_of_entry_numbers(std::vector<std::int64_t> numbers, std::size_t nonzeros) {
  if (index_type_for(nonzeros) == Type::I64) return make(std::move(numbers)).handle();
  return make(std::vector<std::int32_t>(numbers.begin(), numbers.end())).handle();
}

template <class T>
PatternTables::Entries locate_entries(const SparseData& original) {
  EntriesInPlaces places = entries_in_places(original.tiers, original.rows);
  std::vector<std::int64_t> diagonal(original.diagonal.shape().size(), -1);
  each_on_diagonal(entries_of<T>(original),
                   [&](std::size_t row, std::size_t entry) { diagonal[row] = static_cast<std::int64_t>(entry); });
  return {array_of_entry_numbers(std::move(places.whole), original.nonzeros),
          array_of_entry_numbers(std::move(places.blocks), original.nonzeros),
          array_of_entry_numbers(std::move(diagonal), original.nonzeros)};
}

template <class T>
Value locate_entries_of_transpose(const SparseData& original) {
  Csr<T> matrix = entries_of<T>(original);
  Csr<std::int64_t> numbered{std::move(matrix.starts), std::move(matrix.columns),
                             std::vector<std::int64_t>(original.nonzeros)};
  std::iota(numbered.values.begin(), numbered.values.end(), 0);
  return array_of_entry_numbers(transposed(numbered, original.columns).values, original.nonzeros);
}

/// The values of some entries, with 0 for entry -1.
Value values_at(const Value& values, const Value& entries) {
  if (values.shape().size() == 0) return with_faults_of(full(values.type(), entries.shape(), 0), values);
  const Value picked = record({prim::Gather{Bounds::Clamp}, values.type()}, entries.shape(), {&values, &entries});
  return exactly(fn::cond, exactly(fn::isless, entries, 0), 0, picked);
}

}  // namespace

template <class T>
Array<T> values_of(const SparseData& matrix) {
  if (matrix.values) return Array<T>(*matrix.values);
  return Array<T>(matrix.tables->values.get([&] { return make(entries_of<T>(matrix).values).handle(); }));
}

template <class T>
std::shared_ptr<const SparseData> with_values(const std::shared_ptr<const SparseData>& pattern,
                                              const Array<T>& values) {
  const std::shared_ptr<const SparseData>& original = pattern->original ? pattern->original : pattern;
  const PatternTables::Entries& entries = original->tables->entries.get([&] { return locate_entries<T>(*original); });
  const auto matrix = std::make_shared<SparseData>(*original);
  matrix->original = original;
  matrix->values = values.handle();
  matrix->diagonal = values_at(values.handle(), entries.diagonal);
  // The later tiers only add up blocks.
  Tier& first = matrix->tiers.front();
  if (first.whole) first.whole->values = values_at(values.handle(), entries.whole);
  if (first.blocks) first.blocks->values = values_at(values.handle(), entries.blocks);
  return matrix;
}

template <class T>
std::shared_ptr<const SparseData> transpose_of(const SparseData& matrix) {
  const SparseData& original = matrix.original ? *matrix.original : matrix;
  PatternTables& tables = *original.tables;
  const std::shared_ptr<const SparseData>& transpose = tables.transpose.get([&] {
    // Each column costs memory, even an empty one.
    const std::size_t bytes = original.columns * (sizeof(std::size_t) + sizeof(T)) +
                              3 * original.nonzeros * (sizeof(std::int32_t) + sizeof(T));
    std::shared_ptr<const SparseData> data;
    with_host_memory(
        bytes, [&] { data = sparse_data_of(transposed(entries_of<T>(original), original.columns), original.rows); });
    return data;
  });
  if (!matrix.values) return transpose;
  const Value& entries = tables.entries_of_transpose.get([&] { return locate_entries_of_transpose<T>(original); });
  return with_values(transpose, Array<T>(values_at(*matrix.values, entries)));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define STEEP_SPARSE_VALUES(T)                                                                                       \
  template Array<T> values_of(const SparseData&);                                                                    \
  template std::shared_ptr<const SparseData> with_values(const std::shared_ptr<const SparseData>&, const Array<T>&); \
  template std::shared_ptr<const SparseData> transpose_of<T>(const SparseData&);
// NOLINTEND(bugprone-macro-parentheses)
STEEP_SPARSE_VALUES(float)
STEEP_SPARSE_VALUES(double)

}  // namespace steep::detail
