// Draws the timeline from the data that timeline.go writes. The program's text is only ever set as text.
"use strict";

const ROW = 28, BAR = 18, RULER = 22, MAX_ROWS = 16, MAX_ARROWS = 600;

const section = document.getElementById("timeline");
const part = name => section.querySelector("." + name);
const canvas = section.querySelector("canvas"), pen = canvas.getContext("2d"), scroller = part("rows");
const data = JSON.parse(part("data").textContent);

// The model. An event has a start and an end in time, and lies from and to two positions on the axis.

const unpack = (lists = [], more = () => ({})) =>
  lists.map(([start, length, lane, ...rest]) => ({ start, end: start + length, from: 0, to: 0, lane, ...more(...rest) }));

const ranks = data.ranks.map(rank => ({
  ...rank,
  calls: unpack(rank.calls, (site, count, unfinished) => ({ site: data.sites[site], count, unfinished })),
  waits: unpack(rank.waits, peer => ({ peer })),
  moves: unpack(rank.moves, (peer, bytes, outward, message) => ({ peer, bytes, outward, message })),
  omitted: unpack(rank.omitted),
}));
const events = ranks.flatMap(rank => [...rank.calls, ...rank.waits, ...rank.moves, ...rank.omitted]);

const rows = [];
for (const rank of ranks) {
  rank.rowOf = new Map();
  for (const lane of new Set([0, ...rank.calls.map(call => call.lane)])) {
    rank.rowOf.set(lane, rows.length);
    rows.push({ rank, lane, name: lane === 0 ? rank.name : lane > 0 ? "  concurrent" : `  stream ${-1 - lane}` });
  }
}

// The two axes. That of order gives each instant at which something happens the same room.

const timeAxis = { positionOf: time => time, timeAt: position => position, length: data.length, shortest: 200 };

function newOrderAxis() {
  const times = [0, data.length, ...data.findings.map(finding => finding.at), ...ranks.map(rank => rank.endedAt)];
  for (const event of events) times.push(event.start, event.end);
  const instants = Float64Array.from(times).sort().filter((time, i, all) => time !== all[i - 1]);
  const positionOf = time => {
    let low = 0, high = instants.length - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (instants[middle] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return { positionOf, timeAt: position => instants[Math.round(position)], length: instants.length - 1, shortest: 4 };
}

// The view.

let axis, orderAxis, left = 0, right = 1, margin = 0, selected = null;

const namesWidth = 14 + 7 * rows.reduce((most, row) => Math.max(most, row.name.length), 0);
const scale = () => (canvas.clientWidth - margin - 2) / (right - left);
const xOf = position => margin + (position - left) * scale();
const positionAt = x => left + (x - margin) / scale();
const yOf = row => RULER + row * ROW + ROW / 2 - scroller.scrollTop;
const inView = event => event.to >= left && event.from <= right;

function show(from, to) {
  const width = Math.min(Math.max(to - from, axis.shortest), axis.length);
  left = Math.min(Math.max((from + to - width) / 2, 0), axis.length - width);
  right = left + width;
  draw();
}

const zoom = (factor, about = (left + right) / 2) => show(about - (about - left) / factor, about + (right - about) / factor);
const pan = by => show(left + by, right + by);

function useAxis(name) {
  const [from, to] = axis ? [axis.timeAt(left), axis.timeAt(right)] : [0, data.length];
  axis = name === "order" ? (orderAxis ??= newOrderAxis()) : timeAxis;
  part("axes").value = name;
  for (const event of events) {
    event.from = axis.positionOf(event.start);
    event.to = axis.positionOf(event.end);
  }
  show(axis.positionOf(from), axis.positionOf(to));
}

// Shows the last calls that a finding's ranks made before it.
function showFinding({ at, ranks: named = [0] }) {
  useAxis("order");
  const before = named.map(ordinal => ranks[ordinal].calls.filter(call => call.start <= at).slice(-4));
  const from = Math.min(axis.positionOf(at), ...before.flat().map(call => call.from)), to = axis.positionOf(at);
  scroller.scrollTop = (ranks[Math.min(...named)].rowOf.get(0) - 1) * ROW;
  select(ranks[named[0]], before[0].at(-1));
  show(from - 1, to + (to - from) / 20);
}

// Drawing.

const instantText = (time, digits) => `${(time / 1e6).toFixed(digits)} ms`;
const lengthText = time => time < 1e6 ? `${(time / 1e3).toFixed(1)} µs` : instantText(time, 1);

function draw() {
  const width = scroller.clientWidth, height = RULER + Math.min(rows.length, MAX_ROWS) * ROW;
  scroller.style.height = canvas.style.height = height + "px";
  part("track").style.height = RULER + rows.length * ROW + "px";
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  margin = Math.min(namesWidth, width / 3);

  const style = getComputedStyle(section), color = name => style.getPropertyValue("--" + name);
  const first = Math.floor(scroller.scrollTop / ROW), visible = rows.slice(first, first + MAX_ROWS + 1);
  clipped(margin, RULER, width, height, () => {
    visible.forEach((row, i) => drawRow(row, yOf(first + i), color));
    drawArrows(height, color);
  });
  clipped(0, RULER, margin - 6, height, () => visible.forEach((row, i) => write(row.name, 0, yOf(first + i), color("ink"))));
  clipped(margin, 0, width, height, () => {
    drawRuler(width, color);
    for (const { kind, at } of data.findings) {
      pen.fillStyle = color(kind === "warning" ? "warn" : "bad");
      pen.fillRect(xOf(axis.positionOf(at)) - 1, RULER - 4, 2, height);
    }
  });
  part("range").value = `${instantText(axis.timeAt(left), 3)} to ${instantText(axis.timeAt(right), 3)}`;
}

function clipped(x, y, toX, toY, paint) {
  pen.save();
  pen.beginPath();
  pen.rect(x, y, toX - x, toY - y);
  pen.clip();
  paint();
  pen.restore();
}

function write(text, x, y, ink) {
  pen.fillStyle = ink;
  pen.fillText(text, x, y);
}

function drawRuler(width, color) {
  const spacing = 130, span = axis.timeAt(right) - axis.timeAt(left);
  const digits = axis === timeAxis ? Math.min(Math.max(Math.ceil(7.5 - Math.log10(span)), 0), 4) : 3;
  for (let x = margin; x < width - spacing * 0.7; x += spacing) {
    write(instantText(axis.timeAt(positionAt(x)), digits), x + 4, RULER / 2, color("faint"));
    pen.fillRect(x, 4, 1, RULER - 8);
  }
}

function drawRow({ rank, lane }, y, color) {
  const shown = list => list.filter(event => event.lane === lane && inView(event));
  const box = event => {
    const x = Math.max(xOf(event.from), margin - 2);
    return [x, y - BAR / 2, Math.max(Math.min(xOf(event.to), canvas.clientWidth + 2) - x, 1), BAR];
  };
  const fill = (list, name) => {
    pen.fillStyle = color(name);
    for (const event of list) pen.fillRect(...box(event));
  };
  const label = (event, text, ink) => {
    const [x, top, width] = box(event);
    if (width > 22) clipped(x, top, x + width - 2, top + BAR, () => write(text, x + 5, y + 1, ink));
  };
  const ended = axis.positionOf(rank.endedAt), calls = shown(rank.calls), gaps = shown(rank.omitted);
  const life = { from: Math.min(rank.calls[0]?.from ?? Infinity, rank.omitted[0]?.from ?? Infinity), to: ended };
  if (lane === 0 && inView(life)) {
    const [x, , width] = box(life);
    pen.fillStyle = color("outside");
    pen.fillRect(x, y - 1, width, 2);
  }
  fill(gaps, "rule");
  fill(calls, "call");
  fill(shown(rank.waits), "wait");
  pen.fillStyle = color("working");
  for (const [x, top] of calls.map(box)) pen.fillRect(x, top, 1, BAR);
  for (const gap of gaps) label(gap, "calls not kept", color("faint"));
  for (const call of calls) label(call, call.site.call.replace(/^(MPI|shmem)_/, "") + (call.count > 1 ? ` ×${call.count}` : ""), color("ink"));
  if (lane === 0 && rank.ending) {
    const x = Math.max(xOf(ended), margin);
    pen.fillStyle = color(rank.ending === "failed" ? "bad" : "faint");
    pen.fillRect(x, y - BAR / 2, 2, BAR);
    write(rank.ending, x + 6, y + 1, pen.fillStyle);
  }
  if (calls.includes(selected)) {
    pen.strokeStyle = color("ink");
    pen.lineWidth = 2;
    pen.strokeRect(...box(selected));
  }
}

// A message is drawn by its receiver, from where it was sent. A transfer is drawn by its origin.
function drawArrows(height, color) {
  const arrows = [];
  for (const rank of ranks) {
    for (const move of rank.moves) {
      if (!inView(move) || !ranks[move.peer] || move.message && move.start === move.end) continue;
      const own = yOf(rank.rowOf.get(move.lane) ?? rank.rowOf.get(0)), other = yOf(ranks[move.peer].rowOf.get(0));
      const [fromY, toY] = move.outward ? [own, other] : [other, own];
      if (own !== other && [own, other].some(y => y > 0 && y < height)) arrows.push([xOf(move.from), fromY, xOf(move.to), toY]);
    }
  }
  part("crowded").hidden = arrows.length <= MAX_ARROWS;
  if (arrows.length > MAX_ARROWS) return;
  pen.strokeStyle = pen.fillStyle = color("second");
  pen.lineWidth = 1;
  pen.globalAlpha = arrows.length > 50 ? 0.35 : 0.7;
  for (const [fromX, fromY, x, y] of arrows) {
    const angle = Math.atan2(fromY - y, fromX - x);
    pen.beginPath();
    pen.moveTo(fromX, fromY);
    pen.lineTo(x, y);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x, y);
    for (const turn of [-0.4, 0.4]) pen.lineTo(x + 7 * Math.cos(angle + turn), y + 7 * Math.sin(angle + turn));
    pen.fill();
  }
}

// The chosen call, in words and with its source.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function facts(rank, call) {
  const within = list => list.filter(event => event.lane === call.lane && event.end >= call.start && event.end <= call.end);
  const name = peer => ranks[peer]?.name ?? "another rank";
  const moves = within(rank.moves).map(({ message, outward, bytes, peer }) =>
    `${message ? (outward ? "sends" : "receives") : outward ? "writes" : "reads"} ${bytes} B ${outward ? "to" : "from"} ${name(peer)}`);
  const waits = within(rank.waits).map(wait => `waits ${lengthText(wait.end - wait.start)}` + (wait.peer < 0 ? "" : ` for ${name(wait.peer)}`));
  const few = list => list.length > 4 ? [...list.slice(0, 4), "…"] : list;
  return [
    `starts at ${instantText(call.start, 3)}`,
    call.unfinished ? "never returns" : `takes ${lengthText(call.end - call.start)}` + (call.count > 1 ? ` for ${call.count} calls` : ""),
    ...few(waits), ...few(moves),
  ];
}

function select(rank, call) {
  if (!call) return;
  selected = call;
  const { site } = call, line = document.getElementById(site.anchor);
  const around = [line?.previousElementSibling, line, line?.nextElementSibling].filter(node => node?.matches(".line"));
  const copies = around.map(node => element("div", { className: node === line ? "line marked" : "line" }, ...node.cloneNode(true).childNodes));
  part("chosen").replaceChildren(
    element("p", {}, element("b", {}, rank.name), ` ${site.call} `, line ? element("a", { href: "#" + site.anchor }, site.place) : site.place),
    element("p", { className: "note" }, facts(rank, call).join(" · ")),
    line ? element("figure", { className: "excerpt" }, ...copies) : "");
}

// The controls.

function selectAt(x, y) {
  const row = rows[Math.floor((y - RULER + scroller.scrollTop) / ROW)], position = positionAt(x);
  const distance = call => Math.max(call.from - position, position - call.to, 0);
  const calls = row?.rank.calls.filter(call => call.lane === row.lane && inView(call)) ?? [];
  select(row?.rank, calls.reduce((best, call) => distance(call) < distance(best) ? call : best, calls[0]));
  draw();
}

let dragged = 0;
canvas.onpointerdown = () => dragged = 0;
canvas.onpointermove = event => {
  if (event.buttons !== 1) return;
  dragged += Math.abs(event.movementX);
  pan(-event.movementX / scale());
};
canvas.onclick = event => dragged < 4 && selectAt(event.offsetX, event.offsetY);
canvas.ondblclick = event => zoom(3, positionAt(event.offsetX));
canvas.onwheel = event => {
  if (event.ctrlKey || event.metaKey) zoom(Math.exp(-Math.max(-50, Math.min(event.deltaY, 50)) / 100), positionAt(event.offsetX));
  else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX / scale());
  else return;
  event.preventDefault();
};
scroller.onkeydown = event => {
  const step = (right - left) / 5;
  ({ "+": () => zoom(2), "-": () => zoom(1 / 2), ArrowLeft: () => pan(-step), ArrowRight: () => pan(step) })[event.key]?.();
};
scroller.onscroll = draw;
part("zoom-in").onclick = () => zoom(2);
part("zoom-out").onclick = () => zoom(1 / 2);
part("whole").onclick = () => show(0, axis.length);
part("axes").onchange = event => useAxis(event.target.value);
for (const link of document.querySelectorAll("a[data-finding]")) link.onclick = () => showFinding(data.findings[link.dataset.finding]);
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").onchange = draw;

part("viewer").hidden = false;
if (data.findings.length > 0) showFinding(data.findings[0]);
else useAxis("time");
