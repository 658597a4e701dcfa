"""Tables of measurements: reading them, and what they say of each pair of variables."""
