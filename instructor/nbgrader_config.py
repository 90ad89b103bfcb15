"""Settings that nbgrader reads when it is run in this folder."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))

from marking import restore_cells, use_fresh_checker

c = get_config()  # type: ignore[name-defined]  # noqa: F821

c.CourseDirectory.course_id = "mlrepro"

# nbgrader fails a test cell that writes to stderr, but a right answer may raise a NumPy warning.
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = r"(?s).*"

# Seconds for a cell: room for plain loops on a slow machine, and an end to an endless one.
c.Execute.timeout = 120

c.Autograde.sanitize_preprocessors.prepend([restore_cells])
c.Autograde.autograde_preprocessors.prepend([use_fresh_checker])
