"""Release modelled figures for groups, so that no sum or difference gives a person away."""
