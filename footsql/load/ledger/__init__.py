"""Keeps track of what each load and the user have written, so that loads can overlap and be taken back."""
