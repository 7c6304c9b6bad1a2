import pytest

from tests import browser as real


@pytest.fixture(scope="session")
def address():
    with real.server() as (url, _):
        yield url


@pytest.fixture
def visit(browser, address):
    """Opens a page. The test fails if it raised, in Python or JavaScript, or asked another host for anything."""
    pages, faults = [], []

    def open_page(path="/", base=address, script=None, **context):
        page = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | context).new_page()
        if script:
            page.add_init_script(script)
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: faults.append(error.stack))
        local = (base, "blob:", "data:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        pages.append(page)
        page.goto(base + path)
        page.wait_for_selector(".st-key-link-done", state="attached")
        return page

    yield open_page
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.context.close()
    assert not faults
