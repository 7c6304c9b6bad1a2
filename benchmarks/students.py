"""Browser sessions that move controls at random, and time the server's answers."""

PATHS = ("/", "/learn", "/compare", "/collection", "/hilbert", "/morph")

# A run has ended at a ForwardMsg whose field 6 is 0 (a page) or 3 (a fragment). The page's own state is no
# witness: a busy browser can merge the start and the end of a run into no change at all.
LISTEN = """window.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given);
        this.addEventListener("message", ({ data }) => {
            const bytes = new Uint8Array(data);
            let at = 0;
            while (bytes.length < 128 && (bytes[at] & 7) === 2) at += 2 + bytes[at + 1];
            if (bytes[at] === 6 << 3 && [0, 3].includes(bytes[at + 1])) window.finished?.();
        });
    }
}"""

WITHOUT_PLOTLY = """HTMLHeadElement.prototype.append = function (node) {
    if (!node.src?.endsWith("plotly.min.js")) Element.prototype.append.call(this, node);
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
        const answer = new Promise((resolve) => (window.finished = () => resolve(true)));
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
    """Students draw on their own machines, so here Plotly's script is held back and nothing is drawn."""
    page = browser.new_context(viewport={"width": 1440, "height": 900}, reduced_motion="reduce").new_page()
    page.add_init_script(LISTEN)
    page.add_init_script(WITHOUT_PLOTLY)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.goto(url, wait_until="commit")
    page.wait_for_selector(".st-key-link-done", state="attached", timeout=120_000)
    return page


def start(page, number, pause):
    page.evaluate(f"(given) => void ({STUDENT})(given)", [7919 * (number + 1), pause])
