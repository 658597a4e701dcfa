// Turns layers and offsets into boxes and curves. "Along" is the way that edges run.

export const LABEL = { font: "500 14px system-ui, sans-serif", line: 16, width: 104, lines: 4 };
const PADDING = { x: 9, y: 7 };
const GAPS = { along: [44, 130], across: [12, 56] };
const ARROW_ROOM = 7;
const ruler = document.createElement("canvas").getContext("2d");

function wrapped(name) {
  ruler.font = LABEL.font;
  const pieces = name.split(/(?<=[\s_/-])|(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})/u).flatMap((word) => word.match(/.{1,20}/gu));
  const lines = [];
  for (const piece of pieces) {
    const longer = lines.at(-1) + piece;
    if (lines.length && ruler.measureText(longer.trim()).width <= LABEL.width) lines[lines.length - 1] = longer;
    else lines.push(piece);
  }
  if (lines.length > LABEL.lines) lines.splice(LABEL.lines - 1, Infinity, `${lines[LABEL.lines - 1]}…`);
  const width = Math.max(24, ...lines.map((line) => ruler.measureText(line.trim()).width));
  return { lines, width: width + 2 * PADDING.x, height: lines.length * LABEL.line + 2 * PADDING.y };
}

function arranged(nodes, routes, room, isDownward) {
  const [along, across] = isDownward ? ["height", "width"] : ["width", "height"];
  const offsets = [...nodes.map((node) => node.offset), ...routes.flatMap(({ points }) => points.map((p) => p[1]))];
  const span = offsets.reduce((most, offset) => Math.max(most, offset), 0);
  const depths = Array(Math.max(...nodes.map((node) => node.layer)) + 1).fill(0);
  for (const node of nodes) depths[node.layer] = Math.max(depths[node.layer], node[along]);
  const thickest = Math.max(...nodes.map((node) => node[across]));
  const solid = { along: depths.reduce((sum, depth) => sum + depth), across: thickest * (span + 1) };
  const gapCount = { along: depths.length - 1, across: span };
  const length = (way, gap) => solid[way] + gapCount[way] * gap;
  const scale = Math.min(
    room[along] / length("along", GAPS.along[0]),
    room[across] / length("across", GAPS.across[0]),
    room.largest,
  );
  // Whichever way has room to spare gets wider gaps.
  const widened = (way, side) => {
    const [least, most] = GAPS[way];
    const spare = (room[side] / scale - solid[way]) / Math.max(gapCount[way], 1);
    return Math.min(Math.max(spare, least), scale < 0.4 ? Infinity : most);
  };
  const gap = { along: widened("along", along), across: widened("across", across) };
  let reached = 0;
  const middles = depths.map((depth) => (reached += depth + gap.along) - gap.along - depth / 2);
  return {
    scale,
    along,
    across,
    depths,
    middles,
    [along]: length("along", gap.along),
    [across]: length("across", gap.across),
    side: (offset) => thickest / 2 + offset * (thickest + gap.across),
    point: (forward, sideways) => (isDownward ? [sideways, forward] : [forward, sideways]),
  };
}

/** Lays the variables out rightwards or downwards, whichever shows their names larger. */
export function arrange(names, { positions, routes, rightwards }, room) {
  const nodes = names.map((name, i) => ({ name, layer: positions[i][0], offset: positions[i][1], ...wrapped(name) }));
  const [right, down] = [false, true].map((isDownward) => arranged(nodes, routes, room, isDownward));
  const plan = !rightwards && down.scale > 1.1 * right.scale ? down : right;
  for (const node of nodes) [node.x, node.y] = plan.point(plan.middles[node.layer], plan.side(node.offset));
  return {
    ...plan,
    nodes: new Map(nodes.map((node) => [node.name, node])),
    routes: new Map(routes.map(({ source, target, points }) => [`${source}\n${target}`, points])),
  };
}

/** Edges that meet one side of a box are spread along it, in the order that they arrive. */
function spreadPorts(plan, ends) {
  for (const group of Map.groupBy(ends, (end) => `${end.facing} ${end.node.name}`).values()) {
    const step = Math.min(12, (0.8 * group[0].node[plan.across]) / group.length);
    group.sort((one, other) => one.toward - other.toward);
    group.forEach((end, i) => (end.side = plan.side(end.node.offset) + (i - (group.length - 1) / 2) * step));
  }
}

function curve(plan, { from, to, lanes }) {
  const at = (forward, sideways) => plan.point(forward, sideways).map((value) => value.toFixed(1)).join(" ");
  const rim = (layer, facing) => plan.middles[layer] + (facing * plan.depths[layer]) / 2;
  const face = ({ node, facing }, room) => plan.middles[node.layer] + facing * (node[plan.along] / 2 + room);
  let [forward, sideways] = [rim(from.node.layer, from.facing), from.side];
  let path = `M${at(face(from, 0), sideways)}L${at(forward, sideways)}`;
  const bendTo = (nextForward, nextSideways) => {
    const isLoop = from.facing === to.facing;
    const turn = isLoop ? forward + 22 + Math.min(Math.abs(nextSideways - sideways) / 8, 30) : (forward + nextForward) / 2;
    path += `C${at(turn, sideways)} ${at(turn, nextSideways)} ${at(nextForward, nextSideways)}`;
    [forward, sideways] = [nextForward, nextSideways];
  };
  for (const [layer, offset] of lanes) {
    // Straight through a layer, between its boxes.
    bendTo(rim(layer, -from.facing), plan.side(offset));
    forward = rim(layer, from.facing);
    path += `L${at(forward, sideways)}`;
  }
  bendTo(rim(to.node.layer, to.facing) + to.facing * (ARROW_ROOM + 3), to.side);
  return `${path}L${at(face(to, ARROW_ROOM), to.side)}`;
}

/** An SVG path for each edge. */
export function curves(plan, edges) {
  const courses = edges.map(({ source, target }) => {
    const [start, end] = [plan.nodes.get(source), plan.nodes.get(target)];
    const lanes = plan.routes.get(`${source}\n${target}`)?.slice(1, -1) ?? [];
    const way = Math.sign(end.layer - start.layer);
    return {
      from: { node: start, facing: way || 1, toward: lanes[0]?.[1] ?? end.offset },
      to: { node: end, facing: -way || 1, toward: lanes.at(-1)?.[1] ?? start.offset },
      lanes,
    };
  });
  spreadPorts(plan, courses.flatMap(({ from, to }) => [from, to]));
  return courses.map((course) => curve(plan, course));
}
