// Downloads, and the upload of a filled sheet.

import { button, h } from "dom.js";
import { canChange, change, source } from "session.js";
import { state } from "store.js";
import { clearToasts, toast, toastError } from "toast.js";
import { count } from "words.js";

const INTENTS = { report: "as new results", correction: "as corrections", repeat: "as repeats" };

async function download(name) {
  const { title, status } = state.overview;
  const saveAs = `${title}-${name.replace(/^sheet/, `round${status.round}`)}`;
  toast(`Preparing ${saveAs}…`);
  try {
    const href = URL.createObjectURL(await source.download(name));
    h("a", { href, download: saveAs }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    toastError(error);
  }
}

export function downloadMenu() {
  const { report, graphs } = state.overview.downloads;
  const item = (label, name) => button(label, () => download(name));
  const formats = Object.entries(graphs).map(([name, format]) => item(format, name));
  const menu = h(
    "div.menu",
    { id: "downloads", popover: true, onclick: () => menu.hidePopover() },
    h("h3", "To mail to a colleague"),
    item("Report (one HTML file)", report),
    h("h3", "The predicted graph"),
    h("div.pairs", formats),
  );
  return [h("button", { type: "button", popovertarget: "downloads" }, "Export"), menu];
}

export function sheetControls() {
  const choices = Object.entries(INTENTS).map(([value, text]) => h("option", { value }, text));
  const intent = h("select", { "aria-label": "Take the upload" }, choices);
  const file = h("input", { type: "file", hidden: true, onchange: upload });
  let seen;

  function choose() {
    seen = state.overview.results_told;
    file.click();
  }

  async function upload() {
    const [sheet] = file.files;
    if (!sheet) return;
    clearToasts();
    const query = { name: sheet.name, intent: intent.value, seen };
    const answer = await change("sheet", sheet, query);
    file.value = "";
    intent.value = "report";
    if (answer?.new != null)
      toast(`Recorded ${count(answer.new, "new result")} from ${sheet.name}.`);
  }

  const sheets = state.overview.downloads.sheets.map((name) =>
    button(`↓ ${name.split(".")[1]}`, () => download(name), { "aria-label": `Download ${name}` }),
  );
  return h(
    "section",
    h("h2", "Sheet for the lab"),
    h("div.row.wrap", sheets, canChange() && button("Upload a filled sheet…", choose), file),
    canChange() && h("label.row.quiet", "Take the upload", intent),
  );
}
