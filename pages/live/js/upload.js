// An Upload button that also takes drops. pages/live/transfers.py is the server's half.
import { requestRun, route, token } from "./link.js";

// The server has said why.
const REFUSED = 409;
const ENDING = /(\.\w+)?(\.gz)?$/i;

export class Upload {
  constructor(element, { zone, words, label, folder, several }, report) {
    Object.assign(this, { zone, words, report });
    element.className = "upload";
    element.dataset.zone = zone;
    this.input = Object.assign(document.createElement("input"), { type: "file", hidden: true, multiple: several, webkitdirectory: folder });
    this.button = Object.assign(document.createElement("button"), { textContent: words, title: label, onclick: () => this.input.click() });
    this.button.ariaLabel = label;
    element.append(this.input, this.button);
    this.input.onchange = () => this.#send([...this.input.files].map((file) => [file.webkitRelativePath || file.name, file]));
    element.ondragover = (event) => event.preventDefault();
    element.ondrop = (event) => {
      event.preventDefault();
      if (!this.button.disabled) this.#send(dropped(event.dataTransfer).then((files) => (several ? files : files.slice(0, 1))));
    };
  }

  update({ disabled, extensions }) {
    this.button.disabled = disabled;
    this.extensions = extensions;
  }

  // A file of another type is sent by name alone, for the page to list as passed over.
  #content(name, file) {
    const extension = name.toLowerCase().replace(/\.gz$/, "").split(".").at(-1);
    return !this.extensions || this.extensions.includes(extension) ? file : new Blob();
  }

  async #send(finding) {
    Object.assign(this.button, { textContent: "Sending…", ariaBusy: true });
    try {
      const files = namedApart(await finding).map(([name, file]) => [name, this.#content(name, file)]);
      if (!files.length) return;
      const body = new Blob([`${JSON.stringify(files.map(([name, { size }]) => [name.toWellFormed(), size]))}\n`, ...files.map(([, file]) => file)]);
      const [url, headers] = [route(`upload/${this.zone}?bytes=${body.size}`), { "X-Seint-Token": token() }];
      let response = await fetch(url, { headers });
      if (response.ok) response = await fetch(url, { method: "POST", headers, body });
      if (response.ok || response.status === REFUSED) requestRun();
      else this.report({ kind: "fail", index: response.status });
    } catch {
      this.report({ kind: "fail" });
    } finally {
      this.input.value = "";
      Object.assign(this.button, { textContent: this.words, ariaBusy: false });
    }
  }
}

// Files from two folders may share a name.
function namedApart(files) {
  const named = new Map();
  for (const [given, file] of files) {
    let name = given;
    for (let number = 2; named.has(name); number++) name = given.replace(ENDING, ` (${number})$&`);
    named.set(name, file);
  }
  return [...named];
}

async function dropped({ items }) {
  const found = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => (item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : [[item.getAsFile().name, item.getAsFile()]]));
  return (await Promise.all(found)).flat();
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((resolve, reject) => entry.file(resolve, reject))]];
  const [reader, entries] = [entry.createReader(), []];
  // A folder is listed a hundred entries at a time.
  for (let more; (more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) entries.push(...more);
  return (await Promise.all(entries.map(filesIn))).flat();
}
