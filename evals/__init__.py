"""Benchmarks and checks. They use igda as a user would, and igda never imports them."""
