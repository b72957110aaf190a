"""Staff mark a sample of the judge’s verdicts, to show how far it can be trusted."""
