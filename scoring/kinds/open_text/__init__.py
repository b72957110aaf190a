"""Open-text alignment (DOVE): `describing.describe`, `building.build_codebook`, `aligning.align`.

Nothing here needs Django, and nothing here writes a person's text, or its embedding, to disk.
"""
