"""What happens around every page."""

from typing import Any

from pages.widgets import settings, text
from pages.widgets.reference_editor import check_backend
from seint_core import SeintError


def run_page(page: Any) -> None:
    settings.restore()
    check_backend()
    try:
        page.run()
    except SeintError as error:
        text.notice(str(error), "error")
    settings.write_address("page", page.title)
