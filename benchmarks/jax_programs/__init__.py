"""The whole programs in JAX. ../programs has the same ones in Steep, and says what each computes."""
