"""Loads FBref's player exports into `player_seasons`."""
