// The next random number of one element, which a rejection sampler may ask for as often as it needs.
//
// The state starts as the element's own word from the generator, and steps as in SplitMix64. The tail is uniform
// from -1/2 to 1/2, and never 0. Twice its size is a plain uniform. Taken as a side and a distance from that side's
// end, it is a uniform that is fine-grained near both 0 and 1.

FUNCTION void FN(next_tail)(UL* state, F* tail) {
  *state += 0x9e3779b97f4a7c15ul;
  UL word = (*state ^ *state >> 30) * 0xbf58476d1ce4e5b9ul;
  word = (word ^ word >> 27) * 0x94d049bb133111ebul;
  *tail = TO_F(AS_L((word ^ word >> 31) | 1ul)) * K(0x1p-64);
}
