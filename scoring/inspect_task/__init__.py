"""Write a dataset as a task for Inspect, which then runs without civiq."""

from scoring.inspect_task.writing import canary_in, write_task

__all__ = ["canary_in", "write_task"]
