"""What scoring does differently for each kind of item, one module per kind."""

from scoring.kinds import knowledge, value

KINDS = {"value": value, "knowledge": knowledge}
SCORES = {"sva": "SVA", "a_sva": "A-SVA", "n_sva": "N-SVA", "cka": "CKA"}
THRESHOLDS = {"value": 0.5, "knowledge": 0.7}
