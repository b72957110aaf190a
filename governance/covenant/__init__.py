"""The covenant and the agreement, in versions."""
