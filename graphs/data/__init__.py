"""Tables of data as numbers, and what they say of each pair of variables."""
