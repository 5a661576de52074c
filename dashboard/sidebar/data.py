"""Chooses the cases: the sample, the file named at the start, or an upload."""

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from clustering.cases.options import Upload
from dashboard.inputs import Dataset, inputs
from dashboard.widgets.choice import held
from dashboard.widgets.text import say


def choose_data(data_view: st.Page) -> Dataset | None:
    """Draw the data controls. Return None while the chosen input has never been readable."""
    visitor = inputs()
    chooser = st.container()
    # Not in a callback: a newer run can cut one short, and never calls it again.
    if uploads := take_uploads(f"upload {visitor.drops}"):
        visitor.receive(uploads)
    # A fresh uploader for each drop: a full one would add the next city's file to this one's.
    st.file_uploader(
        "Upload your own cases",
        accept_multiple_files=True,
        key=f"upload {visitor.drops}",
        label_visibility="collapsed",
    )
    with st.container(key="reading"):
        visitor.refresh()

    names = {kind: each.name for kind, each in visitor.offered.items()}
    # The key follows the names, since a new upload changes a name but not the choice.
    chooser.selectbox(
        "Cases",
        list(names),
        format_func=names.__getitem__,
        **held(f"data {names}", visitor.chosen, visitor.choose),
    )
    with st.container(key="status"):
        _draw_status(data_view)
    return visitor.shown.dataset


def _draw_status(data_view: st.Page) -> None:
    visitor = inputs()
    newest, dataset = visitor.newest, visitor.shown.dataset
    if newest.dataset and not newest.problem:
        audit = newest.dataset.cases.audit
        label = f"{audit.rows_used:,} of {audit.rows_read:,} rows used"
    else:
        label = "Check the file"
    if elsewhere := st.session_state["open view"] != data_view.title:
        if newest.problem and dataset:
            kept = dataset.name if visitor.arrival else "the last reading that worked"
            say(f"{newest.problem} The map still shows {kept}.", "notice")
        elif newest.question and dataset:
            say(newest.question.message, "notice")
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        st.page_link(data_view, label=label, icon=":material/fact_check:")
        if visitor.arrival and elsewhere:
            st.button("Discard it", type="tertiary", on_click=visitor.discard_arrival)


def take_uploads(key: str) -> list[Upload]:
    """Return the files of an uploader that is about to be replaced by a fresh one."""
    files = st.session_state.get(key) or []
    uploads = [Upload(file.name, file.getvalue()) for file in files]
    # Streamlit would hold the files of a replaced uploader until the visit ends.
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    return uploads
