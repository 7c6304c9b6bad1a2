"""What happens around every page."""

from typing import Any

from pages.widgets import settings, text
from pages.widgets.reference_editor import check_backend


def run_page(page: Any) -> None:
    settings.restore()
    check_backend()
    with text.explained_errors():
        page.run()
    settings.write_address("page", page.title)
