"""Item response theory: the Rasch model, discrimination and differential item functioning."""
