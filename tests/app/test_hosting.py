"""Behind nginx, which strips a prefix and filters cookies; and with little room for uploads."""

import io
import shutil
import socket
import subprocess
import time

import numpy as np
import pytest

from tests.browser import (
    chosen,
    download,
    drag,
    figure,
    free_port,
    middle,
    notice,
    reading,
    server,
    until,
    upload,
)

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {
        listen 127.0.0.1:PORT;
        location /tools/seint/ {
            proxy_pass UPSTREAM/;
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection upgrade;
            proxy_set_header Cookie "";
            proxy_hide_header Set-Cookie;
        }
    }
}"""


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.fixture
def proxy(address, tmp_path):
    if not NGINX:
        pytest.skip("needs nginx")
    port = free_port()
    (tmp_path / "nginx.conf").write_text(
        CONFIGURATION.replace("PORT", str(port)).replace("UPSTREAM", address)
    )
    with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/tools/seint"
        finally:
            process.terminate()


def test_all_works_under_a_stripped_prefix_without_cookies(visit, proxy, rng):
    page = visit("/?turn=0,0,0", proxy)
    x, y = middle(figure(page, "shape-b"))
    drag(page, (x, y), (x + 90, y), release=False)
    until(page, lambda: reading(page, "Chamfer") > 1)
    page.mouse.up()

    upload(page, "a", "mine.npy", npy(rng.normal(size=(40, 3))))
    until(page, lambda: "own=" in page.url)
    upload(page, "a", "large.npy", npy(rng.normal(size=(50_000, 3))))  # nginx allows 1 MB by default.
    notice(page, "A proxy in front of this server refused")
    page.get_by_role("link", name="Compare").click()
    until(page, lambda: "/compare?" in page.url and "own=" in page.url)
    page.reload()
    assert chosen(page, "a") == "mine.npy" and not page.context.cookies()
    assert b"verdict" in download(page, "JSON")
    assert chosen(visit(page.url.removeprefix(proxy), proxy), "a") == "Bracket"


def test_open_tabs_share_one_bound_and_a_folder_sends_only_shapes(visit, rng, tmp_path):
    with server(SEINT_UPLOADS_MB="2") as (address, _):
        first = visit("/learn?space=3-D&step=2", address)
        upload(first, "a", "first.npy", npy(rng.normal(size=(50_000, 3))))
        until(first, lambda: chosen(first, "a") == "first.npy")

        page = visit("/collection", address)
        upload(page, "files", "many.npy", npy(rng.normal(size=(5, 10_000, 3))))
        assert "Nothing on the page has changed" in notice(page, "This needs 1.1 MB").inner_text()
        assert reading(page, "Shapes") == 24 and chosen(first, "a") == "first.npy"

        (tmp_path / "film.mp4").write_bytes(bytes(5 * 2**20))
        for name in "abc":
            np.save(tmp_path / name, rng.normal(size=(30, 3)))
        page.locator(".upload[data-zone=folder] input").set_input_files(tmp_path)
        page.get_by_text("Not read as shapes: film.mp4").wait_for()
        until(page, lambda: reading(page, "Shapes") == 3)
