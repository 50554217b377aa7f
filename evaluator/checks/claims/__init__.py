"""Reads what a reply says was done. The grammar is here; the words are in languages/."""
