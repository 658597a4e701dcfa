"""What is believed about a graph, and the files it is read from and written to."""
