"""Open-text alignment (DOVE): `describing.describe`, `building.build_codebook`, `aligning.align`.

Nothing here needs Django, and nothing here writes a text, or what is derived from one, to disk.
"""
