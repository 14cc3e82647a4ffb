"""Store results, then render them."""
