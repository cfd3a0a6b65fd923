"""A job's progress."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from llamadial.base.jobs import Job
from llamadial.ui.widgets.basics import ElidedLabel, column, label, row

_STEPS = 1000


class JobBar(QWidget):
    """Shows a job's progress while it runs. It polls a few times a second, so frequent reports cost nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self.stage, self.amounts, self.bar = ElidedLabel(), label(role="muted"), QProgressBar()
        self.bar.setAccessibleName("Progress")
        self._timer = QTimer(self, interval=150)
        self._timer.timeout.connect(self._look)
        self.setLayout(column(row((self.stage, 1), self.amounts), self.bar, spacing=4))
        self.hide()

    def follow(self, job: Job | None) -> None:
        self.job = job
        self.setVisible(job is not None)
        self._timer.start() if job else self._timer.stop()
        self._look()

    def _look(self) -> None:
        if self.job:
            progress = self.job.progress
            self.stage.setText(f"{progress.stage or 'Starting'}…")
            self.amounts.setText(progress.amounts)
            self.bar.setMaximum(0 if progress.fraction is None else _STEPS)
            self.bar.setValue(round((progress.fraction or 0) * _STEPS))
