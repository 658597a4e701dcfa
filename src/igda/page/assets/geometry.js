// Turns layers and offsets into boxes and curves. "Along" is the way that edges run.

export const LABEL = {
  font: "500 14px system-ui, sans-serif",
  line: 15,
  widths: [130, 100, 70, 160, 200, 280],
  lines: 4,
};
const PADDING = { x: 7, y: 4 };
const GAPS = { along: [50, 130], across: [4, 64] };
const ARROW_ROOM = 7;
const PORTS = { apart: 12, share: 0.9, most: 8 };
const ruler = document.createElement("canvas").getContext("2d");

function wrapped(name, widest) {
  ruler.font = LABEL.font;
  const pieces = name
    .split(/(?<=[\s_/]|\p{L}{3}-)|(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})/u)
    .flatMap((word) => word.match(/.{1,20}/gu));
  const lines = [];
  for (const piece of pieces) {
    const longer = lines.at(-1) + piece;
    if (lines.length && ruler.measureText(longer.trim()).width <= widest)
      lines[lines.length - 1] = longer;
    else lines.push(piece);
  }
  if (lines.length > LABEL.lines)
    lines.splice(LABEL.lines - 1, Infinity, `${lines[LABEL.lines - 1]}…`);
  const width = Math.max(24, ...lines.map((line) => ruler.measureText(line.trim()).width));
  return { lines, width: width + 2 * PADDING.x, height: lines.length * LABEL.line + 2 * PADDING.y };
}

/** The least distance between offsets 1 apart at which no box touches another, or a passing edge. */
function pitch(nodes, across) {
  const sorted = nodes.toSorted(
    (one, other) => one.layer - other.layer || one.offset - other.offset,
  );
  const needs = sorted.map((node, i) => {
    const next = sorted[i + 1];
    const apart =
      next?.layer === node.layer
        ? (node[across] + next[across]) / 2 / (next.offset - node.offset)
        : 0;
    return Math.max(apart, 0.85 * node[across]);
  });
  return Math.max(...needs);
}

/** How wide each gap between layers is, around 1. Many steep edges need room to be told apart. */
function gapShares(routes, gaps) {
  const climbs = Array(gaps).fill(0);
  for (const { points } of routes) {
    for (const [i, [layer, offset]] of points.slice(1).entries())
      climbs[Math.min(layer, points[i][0])] += Math.abs(offset - points[i][1]);
  }
  const total = climbs.reduce((sum, climb) => sum + climb, 0);
  return climbs.map((climb) => (total ? 0.6 + (0.4 * gaps * climb) / total : 1));
}

function arranged(boxes, routes, room, isDownward) {
  const [along, across] = isDownward ? ["height", "width"] : ["width", "height"];
  const nodes = boxes.map((box) => ({ ...box, [across]: Math.max(box[across], box.forHeads) }));
  const offsets = [
    ...nodes.map((node) => node.offset),
    ...routes.flatMap(({ points }) => points.map((p) => p[1])),
  ];
  const span = offsets.reduce((most, offset) => Math.max(most, offset), 0);
  const depths = Array(Math.max(...nodes.map((node) => node.layer)) + 1).fill(0);
  for (const node of nodes) depths[node.layer] = Math.max(depths[node.layer], node[along]);
  const step = pitch(nodes, across);
  const solid = { along: depths.reduce((sum, depth) => sum + depth), across: step * (span + 1) };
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
  const shares = gapShares(routes, gapCount.along);
  const middles = [depths[0] / 2];
  shares.forEach((share, i) =>
    middles.push(middles[i] + (depths[i] + depths[i + 1]) / 2 + share * gap.along),
  );
  return {
    nodes,
    scale,
    along,
    across,
    depths,
    middles,
    [along]: length("along", gap.along),
    [across]: length("across", gap.across),
    side: (offset) => step / 2 + offset * (step + gap.across),
    point: (forward, sideways) => (isDownward ? [sideways, forward] : [forward, sideways]),
  };
}

/**
 * Tries both directions and several label widths, for the one that shows the names largest.
 * A box grows so that the heads of the edges in `distinct` do not cover each other.
 */
export function arrange(names, { positions, routes, rightwards }, distinct, room) {
  const arriving = Map.groupBy(distinct, (edge) => edge.target);
  const heads = (name) => Math.min(arriving.get(name)?.length ?? 0, PORTS.most);
  const labelled = LABEL.widths.map((widest) =>
    names.map((name, i) => ({
      name,
      layer: positions[i][0],
      offset: positions[i][1],
      forHeads: (heads(name) * PORTS.apart) / PORTS.share,
      ...wrapped(name, widest),
    })),
  );
  const { nodes, ...plan } = (rightwards ? [false] : [false, true])
    .flatMap((isDownward) => labelled.map((boxes) => arranged(boxes, routes, room, isDownward)))
    .reduce((best, other) => (other.scale > 1.03 * best.scale ? other : best));
  for (const node of nodes)
    [node.x, node.y] = plan.point(plan.middles[node.layer], plan.side(node.offset));
  return {
    ...plan,
    nodes: new Map(nodes.map((node) => [node.name, node])),
    routes: new Map(routes.map(({ source, target, points }) => [`${source}\n${target}`, points])),
  };
}

/** Edges that meet one side of a box are spread along it, in the order that they arrive. */
function spreadPorts(plan, courses) {
  const ends = courses.flatMap(({ from, to }) => [from, to]);
  for (const group of Map.groupBy(ends, (end) => `${end.facing} ${end.node.name}`).values()) {
    const apart = Math.min(PORTS.apart, (PORTS.share * group[0].node[plan.across]) / group.length);
    group.sort((one, other) => one.toward - other.toward);
    group.forEach(
      (end, i) => (end.side = plan.side(end.node.offset) + (i - (group.length - 1) / 2) * apart),
    );
  }
}

function curve(plan, { from, to, lanes }) {
  const at = (forward, sideways) =>
    plan
      .point(forward, sideways)
      .map((value) => value.toFixed(1))
      .join(" ");
  const rim = (layer, facing) => plan.middles[layer] + (facing * plan.depths[layer]) / 2;
  const face = ({ node, facing }, room) =>
    plan.middles[node.layer] + facing * (node[plan.along] / 2 + room);
  let [forward, sideways] = [rim(from.node.layer, from.facing), from.side];
  let path = `M${at(face(from, 0), sideways)}L${at(forward, sideways)}`;
  const bendTo = (nextForward, nextSideways) => {
    const isLoop = from.facing === to.facing;
    const turn = isLoop
      ? forward + 22 + Math.min(Math.abs(nextSideways - sideways) / 8, 30)
      : (forward + nextForward) / 2;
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
  spreadPorts(plan, courses);
  return courses.map((course) => curve(plan, course));
}
