"""Download data, watch it arrive, and see which articles need a look."""

import os
from pathlib import Path

import pandas as pd
import streamlit as st

from widgets.common.access import require_owner
from widgets.common.text import literal, reporting_errors
from zslengine.data.downloads.articles import ArticleReport
from zslengine.data.downloads.origins import ARCHIVES, TERMS, default_folder
from zslengine.jobs.downloads import Download, Order, cancel_download, latest_download, start_download

POLL_SECONDS = 1

# The quickest comes first.
_LABELS = {"articles": "Wikipedia articles", "cub": "CUB photos", "xlsa17": "xlsa17 splits and features"}


def download_panel() -> None:
    require_owner()
    download = latest_download()
    if download and download.state == "running":
        _watch()
        return
    if download:
        _outcome(download)
    order = _order_form(download.order if download else Order(items=list(_LABELS)))
    st.caption(literal(f"Saved in {default_folder()}. What is there already is not fetched again."))
    if st.button("Download", icon=":material/download:", key="download-start"):
        with reporting_errors():
            with st.spinner("Starting"):
                start_download(order)
            st.rerun()


@st.fragment(run_every=POLL_SECONDS)
@reporting_errors()
def _watch() -> None:
    download = latest_download()
    if download is None or download.state != "running":
        st.rerun()  # only a full run of the page can stop the timer
    with st.container(horizontal=True, vertical_alignment="center"):
        count = f": {download.done:,} of {download.total:,}" if download.total else ""
        st.progress(min(download.done / download.total, 1.0) if download.total else 0, literal(download.stage + count))
        if st.button("Cancel download", icon=":material/stop:", key="download-cancel"):
            cancel_download()
            st.rerun()
    st.caption("The download goes on if you leave this page.")
    _outcome(download)


def _outcome(download: Download) -> None:
    if download.state in ("cancelled", "interrupted"):
        st.warning(f"The download was {download.state}. The next one continues from where it stopped.")
    for error in download.errors:
        st.error(literal(error), icon=":material/error:")
    for item, folder in download.folders.items():
        if folder.is_dir():
            st.success(literal(f"{ARCHIVES[item].title} is in {folder}"), icon=":material/check:")
    if download.articles and download.articles.folder.is_dir():
        _article_report(download.articles)


def _article_report(report: ArticleReport) -> None:
    if report.lacking:
        st.warning(f"{report.summary} Give the titles of the others, and download again.")
    else:
        st.success(literal(f"{report.summary} They are in {report.folder}"), icon=":material/check:")
    if report.findings:
        rows = [(finding.name, finding.verdict, finding.reason) for finding in report.findings]
        st.dataframe(
            pd.DataFrame(rows, columns=["Class", "Article", "Why"]), hide_index=True, alt="Articles that need a look"
        )


def _order_form(last: Order) -> Order:
    """Filled in as the last download was, so that a refresh loses nothing that was submitted."""
    order = Order(items=[])
    for item, label in _LABELS.items():
        if st.checkbox(label, item in last.items, key=f"download-{item}"):
            order.items.append(item)
        st.caption(TERMS[item])
    if "articles" not in order.items:
        return last.model_copy(update={"items": order.items})
    order.contact = st.text_input(
        "Your email address or web page",
        last.contact,
        key="download-contact",
        help="Wikipedia asks who is downloading. It is sent with each request for an article, and with nothing else.",
    )
    typed = st.text_input(
        "Class list",
        str(last.class_list or ""),
        key="download-classes",
        placeholder="CUB's 200 species",
        help="A file on this machine with one class a line, such as classes.txt.",
    )
    if typed := typed.strip().strip("\"'"):  # file managers copy paths with quotes
        # Path.expanduser would raise for a user who does not exist.
        order.class_list = Path(os.path.expanduser(typed)).absolute()  # noqa: PTH111
    titles = st.text_area(
        "Article titles",
        "\n".join(last.titles),
        key="download-titles",
        placeholder="Nighthawk=Common nighthawk",
        help="For classes whose article is missing or wrong: one CLASS=TITLE a line.",
    )
    order.titles = [line for line in titles.splitlines() if line.strip()]
    return order
