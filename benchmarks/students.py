"""Browser sessions that move controls at random, and time the server's answers."""

PATHS = ("/", "/learn", "/compare", "/collection", "/hilbert", "/morph")

# A run has ended at a ForwardMsg whose field 6 is 0. The page's own state is no witness: a busy browser can merge
# the start and the end of a run into no change at all.
LISTEN = """window.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given);
        this.addEventListener("message", ({ data }) => {
            const bytes = new Uint8Array(typeof data === "string" ? 0 : data);
            let at = 0;
            while (bytes.length < 128 && (bytes[at] & 7) === 2) at += 2 + bytes[at + 1];
            if (bytes[at] === 6 << 3 && bytes[at + 1] === 0) window.finished?.();
        });
    }
}"""

NO_DRAWING = "document.head.insertAdjacentHTML('beforeend', '<style>.figure { display: none }</style>')"

# Where each page has a slider to hold, and its label. Collection has nothing to drag but the sidebar's atoms.
SLIDERS = {
    "/": "Yaw",
    "/learn": "Turn the orange copy",
    "/compare?view=Cross-section": "Position of the cut",
    "/hilbert": "Bandwidth",
    "/morph": "Turn the target",
}

# A hand that never rests or lets go: it moves a slider on as soon as the last position has been answered.
DRAGGER = """async ([seed, label, begin, end]) => {
    window.log = { seconds: [], errors: [] };
    await new Promise((resume) => setTimeout(resume, begin - Date.now()));
    const input = document.querySelector(`input[aria-label="${label}"]`);
    for (let step = seed; Date.now() < end; step++) {
        input.value = +input.min + ((1 + Math.sin(step / 7)) / 2) * (input.max - input.min);
        const [start, stop] = [performance.now(), new AbortController()];
        const answer = new Promise((resolve) => {
            addEventListener("answered", ({ detail }) => detail && resolve(true), { signal: stop.signal });
            const timer = setTimeout(resolve, 15000);
            stop.signal.onabort = () => clearTimeout(timer);
        });
        input.dispatchEvent(new Event("input"));
        if (await answer) log.seconds.push((performance.now() - start) / 1000);
        else log.errors.push(`No answer to ${label}`);
        stop.abort();
    }
}"""

# A student: moves a control at random, waits for the server to finish, and looks for about `pause` ms.
# It logs the seconds to each answer, and to the first sign of life: the answer, or the bar that shows work.
STUDENT = """async ([seed, pause]) => {
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));
    window.log = { seconds: [], signs: [], errors: [] };
    let sign;
    // The event can be late, but the bar is drawn off the page's own thread, by the animation's clock.
    addEventListener("animationstart", () => {
        const bar = document.getAnimations().find((one) => one.animationName === "working");
        if (bar?.startTime) sign ??= bar.startTime + bar.effect.getTiming().delay;
    });
    const controls = `.range input:enabled:not([aria-label=Step]),
        [data-testid=stButtonGroup] button[data-variant]:enabled:not([aria-checked=true], [aria-pressed=true])`;
    for (;;) {
        await sleep(pause * (0.5 + random()));
        const all = [...document.querySelectorAll(controls)].filter((one) => one.checkVisibility());
        const control = all[Math.floor(random() * all.length)];
        if (!control) continue;
        // A slider is answered by the direct channel, and a switch by a run.
        const answer = new Promise((resolve) => {
            if (control.type !== "range") window.finished = () => resolve(true);
            else addEventListener("answered", ({ detail }) => detail && !detail.held && resolve(true));
        });
        const start = performance.now();
        sign = undefined;
        if (control.type === "range") {
            control.value = +control.min + random() * (control.max - control.min);
            for (const kind of ["input", "change"]) control.dispatchEvent(new Event(kind));
        } else control.click();
        if (await Promise.race([answer, sleep(60000)])) log.seconds.push((performance.now() - start) / 1000);
        else log.errors.push(`No answer to ${control.ariaLabel ?? control.innerText}`);
        log.signs.push(((sign > start ? sign : performance.now()) - start) / 1000);
        for (const error of document.querySelectorAll("[data-testid=stException], .notice.error"))
            log.errors.push(error.innerText);
    }
}"""


def seat(browser, url, faults):
    """Students draw on their own machines, so here the figures arrive but are not drawn."""
    page = browser.new_context(viewport={"width": 1440, "height": 900}, reduced_motion="reduce").new_page()
    page.add_init_script(LISTEN)
    page.route(
        "**/plotly.min.js", lambda route: route.fulfill(content_type="text/javascript", body=NO_DRAWING)
    )
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.goto(url, wait_until="commit")
    page.wait_for_selector(".st-key-link-done", state="attached", timeout=120_000)
    return page


def start(page, number, pause):
    page.evaluate(f"(given) => void ({STUDENT})(given)", [7919 * (number + 1), pause])


def start_dragging(page, number, label, begin, seconds):
    """`begin` is a time that all share: sessions that began early would hold up the seating of the rest."""
    given = [11 * number, label, 1000 * begin, 1000 * (begin + seconds)]
    page.evaluate(f"(given) => void ({DRAGGER})(given)", given)
