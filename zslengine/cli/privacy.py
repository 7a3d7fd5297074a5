"""Keep Streamlit from telling visitors where the app is installed."""

from pathlib import Path
from typing import Any

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.app_session import AppSession


def hide_installation() -> None:
    """Streamlit has no option for this, and sends the script's path before any code of a page has run."""
    create = AppSession._create_new_session_message

    def without_path(*arguments: Any, **options: Any) -> ForwardMsg:
        message = create(*arguments, **options)
        message.new_session.main_script_path = Path(message.new_session.main_script_path).name
        return message

    AppSession._create_new_session_message = without_path  # type: ignore[method-assign]
    # It would list the files of a git checkout that holds the app.
    AppSession._handle_git_information_request = lambda self: None  # type: ignore[method-assign]
