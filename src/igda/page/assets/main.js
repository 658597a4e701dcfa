// Loads the study and puts the page together.

import { banner } from "banner.js";
import { fill, h } from "dom.js";
import { graphTab } from "graph-tab.js";
import { header } from "header.js";
import { progressTab } from "progress-tab.js";
import { connect } from "session.js";
import { set, state, watch } from "store.js";
import { toasts } from "toast.js";
import { tracesTab } from "traces-tab.js";

const TABS = { graph: graphTab, progress: progressTab, traces: tracesTab };
const LARGEST_DIAGRAM = { variables: 80, edges: 200 };

/** The address names the tab, so that Back and Reload work. */
function followAddress() {
  const named = () =>
    Object.hasOwn(TABS, location.hash.slice(1)) ? location.hash.slice(1) : "graph";
  addEventListener("hashchange", () => set({ tab: named() }));
  set({ tab: named() });
  watch(["tab"], () => named() === state.tab || (location.hash = state.tab));
}

function showPage() {
  const isLarge = Object.entries(LARGEST_DIAGRAM).some(
    ([name, most]) => state.overview.status[name] > most,
  );
  set({ view: isLarge ? "matrix" : "graph" });
  followAddress();
  const tabs = Object.entries(TABS).map(([name, make]) => {
    const tab = make();
    watch(["tab"], () => (tab.hidden = state.tab !== name));
    return tab;
  });
  fill(document.body, header(Object.keys(TABS)), banner(), h("main", tabs), toasts);
}

connect().then(showPage, (error) => fill(document.getElementById("waiting"), error.message));
