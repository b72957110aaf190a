"""Write a dataset as a task for lm-evaluation-harness, which then runs without civiq."""

from scoring.harnesses.lm_eval_task.export import write_task

__all__ = ["write_task"]
