// Paints the matrix's cells. There may be a million, so the shading is one bitmap, a pixel a pair.

import { isRuledOut, shownEdges, shownFrame } from "scene.js";
import { state } from "store.js";

const SMALLEST_MARKED_CELL = 9;
const SMALLEST_SPECK = 1.5;
/** A cell that is too small for its mark becomes a speck: its colour, and its extra size. */
const SPECKS = { predicted: ["accent", 0], confirmed: ["ink", 1], proposed: ["proposed", 2.5] };
export const MATRIX_MARKS = {
  confirmed: "●",
  predicted: "○",
  refuted: "×",
  proposed: "?",
  forbidden: "–",
};

function shading(edges, colour) {
  const { size, confidences } = shownFrame();
  const image = new ImageData(size, size);
  confidences.forEach((confidence, cell) => {
    if (confidence === null || (state.threshold !== null && !edges.has(cell))) return;
    image.data[4 * cell + 3] = 8 + 184 * ((confidence + 100) / 200) ** 1.3;
  });
  const pen = new OffscreenCanvas(size, size).getContext("2d");
  pen.putImageData(image, 0, 0);
  Object.assign(pen, { globalCompositeOperation: "source-in", fillStyle: colour });
  pen.fillRect(0, 0, size, size);
  return pen.canvas;
}

function paintMark(pen, colours, kind, { x, y, side }) {
  if (side >= SMALLEST_MARKED_CELL) {
    pen.fillStyle = colours.proposed;
    if (kind === "proposed") pen.fillRect(x, y, side, side);
    pen.fillStyle = kind === "proposed" ? colours.paper : colours.ink;
    pen.fillText(MATRIX_MARKS[kind], x + side / 2, y + side / 2);
  } else if (kind in SPECKS) {
    const [colour, extra] = SPECKS[kind];
    const size = Math.max(side, SMALLEST_SPECK) + extra;
    pen.fillStyle = colours[colour];
    pen.fillRect(x + (side - size) / 2, y + (side - size) / 2, size, size);
  }
}

/** Works out the cells on show, and gives a function that paints them at any pan and zoom. */
export function cellPainter(colours) {
  const { size, standings } = shownFrame();
  const edges = shownEdges();
  const shades = shading(edges, colours.predicted);
  const ruledOut = Object.entries(standings).filter(([, word]) => isRuledOut(word));
  const marks = new Map([
    ...ruledOut.map(([cell, word]) => [Number(cell), word]),
    ...[...edges]
      .map(([cell, { kind }]) => [cell, kind])
      .filter(([, kind]) => kind in MATRIX_MARKS),
  ]);

  return (pen, { x, y, scale: side, width, height }) => {
    pen.imageSmoothingEnabled = false;
    pen.font = `600 ${Math.min(0.8 * side, 18)}px system-ui`;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.drawImage(shades, x, y, size * side, size * side);
    for (let i = 1; side >= SMALLEST_MARKED_CELL && i < size; i++) {
      pen.clearRect(Math.round(x + i * side), 0, 1, height);
      pen.clearRect(0, Math.round(y + i * side), width, 1);
    }
    for (const [cell, kind] of marks) {
      const box = { x: x + (cell % size) * side, y: y + Math.floor(cell / size) * side, side };
      if (box.x > 0 && box.y > 0 && box.x < width && box.y < height)
        paintMark(pen, colours, kind, box);
    }
  };
}
