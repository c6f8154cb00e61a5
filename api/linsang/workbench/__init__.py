"""Writing a rule: why it fired or did not, what it would have found, and its tests."""
