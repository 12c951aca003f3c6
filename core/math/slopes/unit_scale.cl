// The power of two that brings |x| into [1, 2), or the nearest one that is normal and has a normal reciprocal.

FUNCTION F FN(unit_scale)(F x) {
  const F least = PICK(0x1p-126, 0x1p-1022), most = PICK(0x1p126, 0x1p1022);
  const F power = AS_F(AS_U(x) & AS_U((F)INFINITY));
  return AS_F((AS_U(K(1.0)) << 1) - AS_U(power < least ? least : power > most ? most : power));
}
