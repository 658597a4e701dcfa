// Builds elements. Strings only ever become text nodes, so no data is read as markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces the children. Nested lists are flattened; false, null and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** Shows one element an item. Those that stay are not rebuilt, and keep their focus and typing. */
export function reconcile(parent, items, keyOf, make) {
  const keys = items.map((item) => JSON.stringify(keyOf(item)));
  const wanted = new Set(keys);
  const kept = new Map();
  for (const child of [...parent.children]) {
    if (wanted.has(child.dataset.key)) kept.set(child.dataset.key, child);
    else child.remove();
  }
  items.forEach((item, position) => {
    const child = kept.get(keys[position]) ?? make(item);
    child.dataset.key = keys[position];
    if (parent.children[position] !== child) parent.insertBefore(child, parent.children[position]);
  });
}

export function folded(summary, content) {
  return h("details", {}, h("summary", {}, summary), content);
}

/** Names with their values. Those that have none are left out. */
export function definitions(values, attributes = {}) {
  const given = Object.entries(values).filter(([, value]) => value);
  return h(
    "dl",
    attributes,
    given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

export function table(headings, rows, attributes = {}) {
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      headings.map((text) => h("th", { scope: "col" }, text)),
    ),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("table", attributes, head, h("tbody", {}, body));
}

export function isTyping(event) {
  return event.target.matches("textarea, select, input:is([type=text], [type=search])");
}

/** Gives a function that fills `element` once its content is loaded. Only the latest load counts. */
export function loader(element) {
  let latest = 0;
  return async (load, draw) => {
    const mine = ++latest;
    element.setAttribute("aria-busy", "true");
    let show;
    try {
      const value = await load();
      show = () => draw(value);
    } catch (error) {
      show = () => h("p", { class: "problem" }, error.message);
    }
    if (mine !== latest) return;
    fill(element, show());
    element.removeAttribute("aria-busy");
  };
}
