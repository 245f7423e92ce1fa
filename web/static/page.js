// The pages are drawn by the server. This adds what only a browser can do.
import { keepLive } from "./live.js";
import { showOutput } from "./output.js";

const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

/** @param {ParentNode} root */
function localiseTimes(root) {
  root.querySelectorAll("time").forEach((time) => {
    time.textContent = timeFormat.format(new Date(time.dateTime));
  });
}

/** Moves the code from the link's fragment into the form, and out of the browser's history. */
function signIn() {
  const form = document.forms.namedItem("sign-in");
  if (form && location.hash) {
    form.code.value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
    if ("atOnce" in form.dataset) form.submit();
  }
}

// A new link opened over the refusal of an old one differs only in its fragment, which loads nothing.
addEventListener("hashchange", () => {
  if (location.pathname !== "/ui/sign-in") return;
  history.replaceState(null, "", location.href); // so that the reload does not send the old form again
  location.reload();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter && event.submitter.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.form && "all" in target.dataset) {
    target.form.querySelectorAll("input").forEach((box) => { box.checked = target.checked; });
  }
});

signIn();
keepLive(localiseTimes);
showOutput();
