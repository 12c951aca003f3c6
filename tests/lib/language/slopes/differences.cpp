// The steps are so short that only cancellation limits the result, and the precision doubles until enough bits survive.
#include "differences.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace steep::test {
namespace {

class Real {
 public:
  Real(double value, mpfr_prec_t bits) {
    mpfr_init2(&number_, bits);
    mpfr_set_d(&number_, value, MPFR_RNDN);
  }
  ~Real() { mpfr_clear(&number_); }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;

  operator mpfr_ptr() { return &number_; }
  mpfr_ptr operator->() { return &number_; }

 private:
  __mpfr_struct number_{};
};

/// The exponent of a step that is far shorter than the way to 0, to the next period, and to any pole.
int step_at(double x, int least_exponent) { return x == 0 ? least_exponent - 100 : std::min(std::ilogb(x), 0) - 100; }

}  // namespace

long double difference(const Precise& f, std::span<const double> at, const std::vector<std::size_t>& by,
                       int least_exponent) {
  constexpr mpfr_prec_t kOperandBits = 1280, kSurvivingBits = 70;
  long divisor = 0;
  for (const std::size_t k : by) divisor += step_at(at[k], least_exponent) + 1;

  for (mpfr_prec_t bits = 320;; bits *= 2) {
    Real sum(0, bits), term(0, bits), step(0, 2);
    long largest = 2L * least_exponent + divisor;
    for (unsigned corner = 0; corner < 1U << by.size(); ++corner) {
      std::deque<Real> point;
      std::vector<mpfr_srcptr> operands;
      for (const double x : at) operands.push_back(point.emplace_back(x, kOperandBits));
      long sign = 1;
      for (std::size_t n = 0; n < by.size(); ++n) {
        const long side = (corner >> n) % 2 == 0 ? 1 : -1;
        mpfr_set_si_2exp(step, side, step_at(at[by[n]], least_exponent), MPFR_RNDN);
        mpfr_add(point[by[n]], point[by[n]], step, MPFR_RNDN);
        sign *= side;
      }
      f(term, operands);
      if (mpfr_number_p(term) == 0) return std::nanl("");
      if (mpfr_sgn(term) != 0) largest = std::max(largest, mpfr_get_exp(term));
      mpfr_mul_si(term, term, sign, MPFR_RNDN);
      mpfr_add(sum, sum, term, MPFR_RNDN);
    }
    const long noise = largest - bits;
    const bool survives = mpfr_sgn(sum) != 0 && mpfr_get_exp(sum) - noise >= kSurvivingBits;
    if (!survives && noise - divisor >= least_exponent) continue;
    mpfr_div_2si(sum, sum, divisor, MPFR_RNDN);
    return mpfr_get_ld(sum, MPFR_RNDN);
  }
}

}  // namespace steep::test
