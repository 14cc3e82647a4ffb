"""One check for each statement of `theory`. Any module of this package may define some."""
