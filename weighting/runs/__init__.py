"""Make, keep and show the weighting runs that are started in the browser or the API."""
