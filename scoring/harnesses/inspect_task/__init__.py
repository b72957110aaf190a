"""Write a dataset as a task for Inspect, which then runs without civiq."""

from scoring.harnesses.inspect_task.export import write_task

__all__ = ["write_task"]
