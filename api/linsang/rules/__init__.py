"""Rules: finding and writing them, their `tuning`, and the `rulesets` that are made of them."""
