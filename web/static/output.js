// Follows a job's output. It is only ever added to the page as text.
import { pause, untilVisible } from "./live.js";

// How much of the end of the output is shown, in bytes at first and in characters from then on.
const shown = 256 * 1024;

class Output {
  /**
   * @param {HTMLElement} box
   * @param {HTMLElement} note
   */
  constructor(box, note) {
    this.box = box;
    this.note = note;
    this.url = `/ui/api/jobs/${encodeURIComponent(box.dataset.job || "")}/output?stream=${encodeURIComponent(box.dataset.stream || "")}`;
    this.text = box.appendChild(document.createTextNode(""));
    this.decoder = new TextDecoder();
    this.offset = -shown;
    note.textContent = "Waiting for output…";
  }

  /** @param {Uint8Array} bytes */
  append(bytes) {
    const atEnd = this.box.scrollHeight - this.box.scrollTop - this.box.clientHeight < 20;
    this.offset += bytes.length;
    this.text.appendData(this.decoder.decode(bytes, { stream: true }));
    this.text.deleteData(0, Math.max(this.text.length - shown, 0));
    if (atEnd) this.box.scrollTop = this.box.scrollHeight;
    if (this.offset <= shown) {
      this.note.textContent = "";
    } else if (!this.note.querySelector("a")) {
      const link = Object.assign(document.createElement("a"), { href: this.url, download: "output.txt", textContent: "Download all of it" });
      this.note.replaceChildren("This is the end of the output. ", link);
    }
  }

  /**
   * Reads on from where it stopped. It throws where trying again may help.
   * @param {AbortSignal} signal
   */
  async read(signal) {
    const reply = await fetch(`${this.url}&follow=true&offset=${this.offset}`, { signal });
    if (!reply.ok || !reply.body) {
      const { detail } = await reply.json();
      this.note.textContent = `${detail[0].toUpperCase()}${detail.slice(1)}.`;
      if (reply.status >= 429) throw new Error(detail);
      return;
    }
    this.offset = Number(reply.headers.get("Sluice-Offset"));
    const reader = reply.body.getReader();
    for (let part = await reader.read(); !part.done; part = await reader.read()) this.append(part.value);
    if (this.offset === 0) this.note.textContent = "The job wrote nothing.";
  }

  async follow() {
    for (let done = false; !done;) {
      await untilVisible();
      const reading = new AbortController();
      document.addEventListener("visibilitychange", () => reading.abort(), { signal: reading.signal });
      done = await this.read(reading.signal).then(() => true, () => pause(1000).then(() => false));
      reading.abort();
    }
  }
}

/** Shows the output of the page's job, and starts anew whenever that job is requeued. */
export async function showOutput() {
  const box = document.getElementById("output");
  const note = document.getElementById("output-note");
  const attempt = () => (document.getElementById("facts") || document.body).dataset.attempt;
  while (box && note) {
    const followed = attempt();
    box.replaceChildren();
    await new Output(box, note).follow();
    while (attempt() === followed) await pause(1000);
  }
}
