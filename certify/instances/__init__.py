"""Generated matrices, signals and images."""
