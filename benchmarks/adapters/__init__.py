"""Short adapters from public solvers to `function(A, y, parameter) -> x`. Copy one to start your own."""
