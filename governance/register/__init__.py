"""The public register of approved uses, and reports of misuse."""
