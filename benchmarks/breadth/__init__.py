"""Time every command and public function on a small input, and on one ten times the usual size."""
