"""What scoring does differently for each kind of item. `base.Scorer` is the protocol."""
