"""Turns corpora into tables of features."""
