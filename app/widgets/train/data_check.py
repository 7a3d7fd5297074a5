"""Say what is amiss in a user's own data folder, before a job is started on it."""

from pathlib import Path

import streamlit as st

from widgets.common.access import require_owner
from widgets.common.text import literal, reporting_errors
from zslengine.core.progress import Progress
from zslengine.data.checks.findings import Finding
from zslengine.pipelines.training.readiness import check_readiness

IN_THE_MESSAGE = 3
IN_THE_LIST = 500


class _Bar(Progress):
    def __init__(self) -> None:
        self.place = st.empty()

    def advance(self, stage: str, done: int = 0, total: int = 0) -> None:
        self.place.progress(done / max(total, 1), f"{stage}: {done:,} of {total:,}")


def data_check(folder: Path) -> bool:
    """Whether training may start."""
    with reporting_errors():
        require_owner()
        bar = _Bar()
        # The form has a field for articles that lie elsewhere, and the job's plan refuses if there are none.
        report = check_readiness(folder, bar, needs_descriptions=False).report
        bar.place.empty()
        with st.container(key="data-check"):
            verdict = "Checked" if report.ok else "Not ready to train"
            st.caption(literal(f"{verdict}: {report.summary}"))
            for reading in report.findings.understood:
                st.caption(literal(reading))
            for finding in report.findings:
                _show(finding)
            if report.findings:
                st.button("Check again", icon=":material/refresh:", type="tertiary", key="check-again")
        return report.ok
    return False


def _show(finding: Finding) -> None:
    count = len(finding.items)
    message = literal(finding.heading if count > IN_THE_MESSAGE else finding.line)
    if finding.blocks:
        st.error(message, icon=":material/error:")
    else:
        st.warning(message, icon=":material/warning:")
    if count > IN_THE_MESSAGE:
        with st.expander(f"All {count:,}" if count <= IN_THE_LIST else f"The first {IN_THE_LIST} of {count:,}"):
            st.code("\n".join(finding.items[:IN_THE_LIST]), language=None, wrap_lines=True)
