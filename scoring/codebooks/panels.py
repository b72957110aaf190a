from scoring import access
from studies import navigation

navigation.add_tab("Codebook", "codebooks", section="Scoring", rule=access.SEE_RUNS, order=84)
