"""Turns flags into frozen settings, and shows a run on the terminal."""
