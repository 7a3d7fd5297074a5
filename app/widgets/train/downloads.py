"""Download data, watch it arrive, and see which articles need a look."""

import pandas as pd
import streamlit as st

from widgets.common.access import require_owner
from widgets.common.folders import typed_path
from widgets.common.jobs import job_progress, watch_job
from widgets.common.text import literal, reporting_errors
from zslengine.data.downloads.articles import ArticleReport
from zslengine.data.downloads.origins import ARCHIVES, TERMS, default_folder
from zslengine.jobs.state import Job, readable_job
from zslengine.pipelines.downloads import DownloadRequest, DownloadResult, download_job_folder, start_download

# The quickest comes first.
_LABELS = {"articles": "Wikipedia articles", "cub": "CUB photos", "xlsa17": "xlsa17 splits and features"}


def download_panel() -> None:
    require_owner()
    job = readable_job(download_job_folder(), DownloadRequest)
    if job and job.is_active:
        watch_job(download_job_folder(), DownloadRequest, _progress)
        return
    if job:
        _outcome(job)
    request = _request_form(job.request if job else DownloadRequest(items=list(_LABELS)))
    st.caption(literal(f"Saved in {default_folder()}. What is there already is not fetched again."))
    if st.button("Download", icon=":material/download:", key="download-start"):
        with reporting_errors():
            with st.spinner("Starting"):
                start_download(request)
            st.rerun()


def _progress(job: Job[DownloadRequest]) -> None:
    job_progress(download_job_folder(), job, "Cancel download", key="download-cancel")
    st.caption("The download goes on if you leave this page.")
    _outcome(job)


def _outcome(job: Job[DownloadRequest]) -> None:
    result = DownloadResult.model_validate(job.result)
    if job.state in ("cancelled", "interrupted"):
        st.warning(f"The download was {job.state}. The next one continues from where it stopped.")
    for error in result.errors or [str(job.error)] * (job.state == "failed"):
        st.error(literal(error), icon=":material/error:")
    for item, folder in result.folders.items():
        if folder.is_dir():
            st.success(literal(f"{ARCHIVES[item].title} is in {folder}"), icon=":material/check:")
    if result.articles and result.articles.folder.is_dir():
        _article_report(result.articles)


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


def _request_form(last: DownloadRequest) -> DownloadRequest:
    """Filled in as the last download was, so that a refresh loses nothing that was submitted."""
    request = DownloadRequest(items=[])
    for item, label in _LABELS.items():
        if st.checkbox(label, item in last.items, key=f"download-{item}"):
            request.items.append(item)
        st.caption(TERMS[item])
    if "articles" not in request.items:
        return last.model_copy(update={"items": request.items})
    request.contact = st.text_input(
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
    request.class_list = typed_path(typed)
    titles = st.text_area(
        "Article titles",
        "\n".join(last.titles),
        key="download-titles",
        placeholder="Nighthawk=Common nighthawk",
        help="For classes whose article is missing or wrong: one CLASS=TITLE a line. An article that was found "
        "stays until you give another title.",
    )
    request.titles = [line for line in titles.splitlines() if line.strip()]
    return request
