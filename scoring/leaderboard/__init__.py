"""The public leaderboard of each release."""
