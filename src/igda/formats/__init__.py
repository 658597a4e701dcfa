"""The files that people have, and the files that their tools read."""
