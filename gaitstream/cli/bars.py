"""Progress on standard error: bars on a terminal, and a line now and then anywhere else."""

import sys
import time
from collections.abc import Callable
from typing import Any, Self

import click
from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

LINE_S = 10.0
"""Between lines of progress in a pipe or a log file. Quick work prints none."""


class Bars(Progress):
    def __init__(self) -> None:
        console = Console(stderr=True)
        super().__init__(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not console.is_terminal,
        )
        self._line_due = time.monotonic() + LINE_S

    def __enter__(self) -> Self:
        """Start only with the first bar. Until then a terminal would be redrawn for nothing."""
        return self

    def add_task(self, *arguments: Any, **options: Any) -> TaskID:
        if options.get("visible", True):
            self.start()
        return super().add_task(*arguments, **options)

    def update(self, task_id: TaskID, **changes: Any) -> None:
        super().update(task_id, **changes)
        if self.disable and time.monotonic() > self._line_due:
            self._line_due = time.monotonic() + LINE_S
            task = next(task for task in self.tasks if task.id == task_id)
            click.echo(f"{task.description}: {task.percentage:.0f}%", err=True)

    def share(self, description: str) -> Callable[[float], None]:
        """Return what moves a bar from 0 to 1. The bar shows only while it is on its way."""
        task = self.add_task(description, total=1.0, visible=False)

        def move(done: float) -> None:
            self.update(task, completed=done, visible=done < 1)
            if any(each.visible for each in self.tasks):
                self.start()
            elif self.live.is_started:
                self.stop()

        return move

    def echo(self, line: str) -> None:
        """Print a result: above the bars if they share the screen."""
        if sys.stdout.isatty() and not self.disable:
            self.console.out(line, highlight=False)
        else:
            click.echo(line)
