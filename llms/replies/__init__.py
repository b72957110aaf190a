"""Read a model's reply: as one option, as several, as percentages or as JSON."""
