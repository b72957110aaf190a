"""Write a dataset as a task for Inspect, which then runs without civiq."""

from scoring.harnesses.inspect_task.export import canary_in, write_task

__all__ = ["canary_in", "write_task"]
