"""Check sparse-recovery theorems, and judge users' matrices and solvers.

Nothing is imported here: `python -m certify` must drop the working directory from `sys.path` first.
"""
