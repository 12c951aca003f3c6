// Whether a test holds for this work item, or for any that runs in step with it. All of them must ask.
FUNCTION bool FN(any_in_step)(F holds) {
#if AMPERE
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %0, 0; vote.sync.any.pred p, p, -1; selp.s32 %0, 1, 0, p; }" : "+r"(holds));
#endif
  return holds != 0;
}
