"""Loads football-data.co.uk's season files into `matches`."""
