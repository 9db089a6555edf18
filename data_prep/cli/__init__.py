"""The console, and the flags that `extract` shares with other commands."""
