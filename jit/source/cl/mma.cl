// Adds four terms to each total of a warp's 16 x 16 doubles, on NVIDIA's tensor cores. They round as a chain of fma
// by rising term does.
//
// Work item 4 g + q gives term q of rows 2 g and 2 g + 1, and of columns 2 g and 2 g + 1. It has the totals of those
// rows in columns 4 q to 4 q + 3. One instruction takes the even columns, and one the odd.
FUNCTION void FN(mma)(F* upper, F* lower, HALF left, HALF right) {
#define ADD_TERMS(first, second, factor) { \
    T c0 = (*upper).first, c1 = (*upper).second, c2 = (*lower).first, c3 = (*lower).second; \
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" \
        : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3) : "d"(left.x), "d"(left.y), "d"(factor)); \
    (*upper).first = c0, (*upper).second = c1, (*lower).first = c2, (*lower).second = c3; \
  }
  ADD_TERMS(x, z, right.x)
  ADD_TERMS(y, w, right.y)
#undef ADD_TERMS
}
