"""The record of a study: its events, their SQLite file and the state that they fold into."""
