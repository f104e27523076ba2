"""Loads tables of players' seasons into `player_seasons`."""
