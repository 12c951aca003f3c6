"""The single kernels in NumPy, SciPy, CuPy, JAX, PyTorch and Dr.Jit, each written as its own manual advises."""

# The names to import. The workloads of each are in with_NAME.py.
PEERS = ("numpy", "scipy", "cupy", "jax", "torch", "drjit")
