"""Validate anyone's solver on instances whose optimum is known.

Nothing is imported here: the child process that runs a user's solver must not load our `solvers`.
"""
