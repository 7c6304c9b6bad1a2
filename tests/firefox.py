"""The system's Firefox over WebDriver BiDi. Playwright drives only a build of its own."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from websockets.sync.client import connect

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
AVAILABLE = bool(FIREFOX and (sys.platform != "linux" or shutil.which("Xvfb")))


class Tab:
    """`errors` gathers what the page's scripts throw."""

    def __init__(self, socket, downloads):
        self.errors, self.downloads = [], downloads
        self._socket, self._numbers = socket, itertools.count()
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._context = self._ask("browsingContext.create", type="tab")["context"]
        self.command("browsingContext.setViewport", viewport={"width": 1440, "height": 900})

    def _ask(self, method, **params):
        self._socket.send(
            json.dumps({"id": (number := next(self._numbers)), "method": method, "params": params})
        )
        while (message := json.loads(self._socket.recv(120))).get("id") != number:
            entry = message["params"]
            # Leaving a page cuts its fonts short, and Firefox logs that as an error.
            if (entry["type"], entry["level"]) == ("javascript", "error") and "font" not in entry["text"]:
                self.errors.append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]

    def command(self, method, **params):
        return self._ask(method, context=self._context, **params)

    def goto(self, url):
        self.command("browsingContext.navigate", url=url, wait="complete")

    def _evaluate(self, expression):
        target = {"context": self._context}
        answer = self._ask("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]

    def value(self, expression):
        """Of JavaScript in which `$` is `querySelector`."""
        wrapped = f"(($) => JSON.stringify(({expression}) ?? null))((css) => document.querySelector(css))"
        return json.loads(self._evaluate(wrapped)["value"])

    def until(self, expression, seconds=60):
        deadline = time.monotonic() + seconds
        while not (value := self.value(expression)):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.1)
        return value

    def middle(self, css):
        self.until(f"Boolean($({json.dumps(css)}))")
        self.value(f"$({json.dumps(css)}).scrollIntoView({{ block: 'nearest' }})")
        box = self.value(f"$({json.dumps(css)}).getBoundingClientRect()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, start, *places):
        """With no places, a click."""
        moves = [
            {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 100}
            for x, y in (start, *places)
        ]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        steps = [moves[0], down, *moves[1:], up]
        self.command("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def upload(self, zone, path):
        element = self._evaluate(f"document.querySelector('.upload[data-zone={zone}] input')")
        self.command("input.setFiles", element={"sharedId": element["sharedId"]}, files=[str(path)])


@contextlib.contextmanager
def _display():
    """Headless on Linux, Firefox has no WebGL, so there it gets a virtual screen."""
    if sys.platform != "linux":
        yield {"MOZ_HEADLESS": "1"}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1100x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            yield {"DISPLAY": f":{screen.stdout.readline().strip()}", "MOZ_ENABLE_WAYLAND": "0"}
        finally:
            screen.terminate()


@contextlib.contextmanager
def firefox():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, _display() as display:
        profile = Path(name)
        settings = {
            "webgl.force-enabled": True,
            "browser.download.folderList": 2,
            "browser.download.dir": str(profile / "downloads"),
            "network.proxy.type": 0,
        }
        (profile / "downloads").mkdir()
        lines = (f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in settings.items())
        (profile / "user.js").write_text("".join(lines))
        command = [FIREFOX, "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        process = subprocess.Popen(
            command, env=os.environ | display, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        try:
            announced = profile / "WebDriverBiDiServer.json"
            for _ in range(600):
                if announced.exists() and announced.stat().st_size:
                    break
                time.sleep(0.1)
            url = "ws://{ws_host}:{ws_port}/session".format(**json.loads(announced.read_text()))
            with connect(url, proxy=None, max_size=None, ping_interval=None) as socket:
                yield Tab(socket, profile / "downloads")
        finally:
            for one in [*psutil.Process(process.pid).children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    one.kill()
            process.wait()
