"""Find the weights that meet the margins: raking, bounded methods and KorNAT's adjustment."""
