// What normals.cl gives for each of two vectors of words, in half the instructions. The two may be the same one.
FUNCTION void FN(normals_of_two)(const U* words, F* normals, int first, int second) {
  const U a = words[first], b = words[second];
  F cosines, sines;
  FN(box_muller)((U)(a.even, b.even), (U)(a.odd, b.odd), &cosines, &sines);
  normals[first] = ((F)(cosines.lo, sines.lo)).s08192a3b4c5d6e7f;
  normals[second] = ((F)(cosines.hi, sines.hi)).s08192a3b4c5d6e7f;
}
