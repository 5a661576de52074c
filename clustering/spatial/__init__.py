"""The spatial index and its kernels. NumPy and Numba only."""
