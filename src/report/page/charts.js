'use strict';
// Drawing. Text enters the page as text nodes only, so no name is ever read as markup.

/** @type {(element: Element, attributes: Object, children: (Node|string)[]) => Element} */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes?: Object, ...children: (Node|string)[]) => Element} */
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {typeof html} */
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @type {(value: ?number) => string} */
function figure(value) {
  if (!Number.isFinite(value)) return 'none';
  return Math.abs(value) >= 1000 ? value.toFixed(0) : String(Number(value.toPrecision(4)));
}

/** @type {(bytes: number) => string} */
function sizeText(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${figure(bytes / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

/** Pale green at the expected speed, amber below it, blue above. @type {(speed: number) => string} */
function speedColour(speed) {
  if (Number.isNaN(speed)) return '#f5f6f8';
  const strength = Math.min(1, Math.max(0, Math.abs(speed - 1) - 0.02) / 0.2);
  if (strength === 0) return 'hsl(145 38% 88%)';
  return speed < 1 ? `hsl(${48 - 40 * strength} 85% ${84 - 26 * strength}%)` : `hsl(210 70% ${90 - 20 * strength}%)`;
}

/** @type {(title: string, chart: Element, ...more: Element[]) => Element} */
const card = (title, chart, ...more) => html('figure', {}, html('figcaption', {title}, title), chart, ...more);

/** @type {(x: number, y: number, anchor: string, text: string) => Element} */
const label = (x, y, anchor, text) => svg('text', {x, y, 'text-anchor': anchor}, text);

/**
 * @param {Metric} metric
 * @param {{name: string, value: number, choose: () => void}[]} outliers
 * @param {number} chosen The chosen node's value.
 */
function histogram(metric, outliers, chosen) {
  const {least, most, counts} = metric;
  const low = Math.min(least, metric.baseline ?? least);
  const high = Math.max(most, metric.baseline ?? most);
  const x = (value) => (high > low ? 8 + (284 * (value - low)) / (high - low) : 150);
  const tallest = Math.max(...counts);
  const width = Math.max(2, (x(most) - x(least)) / counts.length - 0.5);
  const chart = svg('svg', {viewBox: '0 0 300 84'}, svg('line', {class: 'axis', x1: 0, x2: 300, y1: 60, y2: 60}));
  counts.forEach((count, bin) => {
    const height = Math.max(2, (54 * count) / tallest);
    const left = x(least + ((most - least) * bin) / counts.length);
    if (count > 0) chart.append(svg('rect', {class: 'bar', x: left, y: 60 - height, width, height}));
  });
  for (const [kind, value] of [['baseline', metric.baseline], ['chosen', chosen]]) {
    if (Number.isFinite(value)) chart.append(svg('line', {class: kind, x1: x(value), x2: x(value), y1: 2, y2: 62}));
  }
  for (const {name, value, choose} of outliers.filter((one) => one.value >= low && one.value <= high).slice(0, 100)) {
    const dot = {class: 'outlier', cx: x(value), cy: 66, r: 3.5, click: choose};
    chart.append(svg('circle', dot, svg('title', {}, `${name}: ${figure(value)}`)));
  }
  chart.append(label(0, 82, 'start', figure(low)), label(300, 82, 'end', figure(high)));
  chart.append(label(150, 82, 'middle', `median ${figure(metric.typical)} ${metric.unit}`));
  return card(metric.name, chart);
}

/** @type {(title: string, cells: {from: number, to: number, value: number, speed: number}[]) => Element} */
function gpuMatrix(title, cells) {
  const gpus = [...new Set(cells.flatMap(({from, to}) => [from, to]))].sort((a, b) => a - b);
  const width = 280 / gpus.length;
  const chart = svg('svg', {viewBox: `0 0 300 ${16 + 20 * gpus.length}`});
  gpus.forEach((gpu, at) => {
    chart.append(label(20 + width * (at + 0.5), 11, 'middle', String(gpu)), label(12, 30 + 20 * at, 'end', String(gpu)));
  });
  for (const {from, to, value, speed} of cells) {
    const [x, y] = [20 + width * gpus.indexOf(to), 16 + 20 * gpus.indexOf(from)];
    chart.append(svg('rect', {x, y, width: width - 1, height: 19, fill: speedColour(speed)},
                     svg('title', {}, `GPU ${from} to GPU ${to}: ${figure(value)}`)));
    if (gpus.length <= 8) chart.append(label(x + width / 2, y + 13, 'middle', value >= 100 ? value.toFixed(0) : figure(value)));
  }
  return card(title, chart);
}

/**
 * @param {{name: string, unit: string, lower: boolean}} kind
 * @param {Float32Array} cells Each is two nodes and a value.
 * @param {(node: number) => string} nameOf
 */
function hostMatrix(kind, cells, nameOf) {
  const hosts = [...new Set(cells.filter((_, at) => at % 3 < 2))].sort((a, b) => a - b);
  const side = Math.min(hosts.length, 1000);
  const place = new Map(hosts.map((host, at) => [host, Math.floor((at * side) / hosts.length)]));
  const sorted = cells.filter((_, at) => at % 3 === 2).sort();
  const typical = sorted[sorted.length >> 1];
  const worst = new Map();
  for (let at = 0; at < cells.length; at += 3) {
    const [from, to, value] = cells.subarray(at, at + 3);
    const speed = value > 0 && Number.isFinite(value) ? (kind.lower ? typical / value : value / typical) : 0;
    const key = place.get(from) * side + place.get(to);
    if (!(worst.get(key)?.speed <= speed)) worst.set(key, {from, to, value, speed});
  }
  const hint = `${hosts.length} hosts; median ${figure(typical)} ${kind.unit}`;
  const caption = html('figcaption', {class: 'legend'}, hint);
  const canvas = html('canvas', {width: side, height: side, mousemove: (event) => {
    const [row, column] = [event.offsetY, event.offsetX].map((offset) => Math.floor((offset * side) / canvas.clientWidth));
    const cell = worst.get(row * side + column) ?? worst.get(column * side + row);
    caption.textContent = cell ? `${nameOf(cell.from)} to ${nameOf(cell.to)}: ${figure(cell.value)} ${kind.unit}` : hint;
  }});
  const pen = canvas.getContext('2d');
  for (const [key, {speed}] of worst) {
    const [row, column] = [Math.floor(key / side), key % side];
    pen.fillStyle = speedColour(speed);
    pen.fillRect(column, row, 1, 1);
    if (!worst.has(column * side + row)) pen.fillRect(row, column, 1, 1);
  }
  return card(kind.name, canvas, caption);
}

/** @type {(title: string, points: {bytes: number, metric: Metric, chosen: number}[]) => Element} */
function curve(title, points) {
  const [first, last] = [points[0], points.at(-1)];
  const top = Math.max(...points.map(({metric}) => metric.most)) || 1;
  const x = (bytes) => 36 + (260 * Math.log((bytes || 1) / (first.bytes || 1))) / Math.log(last.bytes / (first.bytes || 1));
  const path = (list, valueOf) => list.filter((point) => Number.isFinite(valueOf(point)))
    .map((point) => `${x(point.bytes)},${110 - (102 * valueOf(point)) / top}`).join(' ');
  const band = `${path(points, ({metric}) => metric.most)} ${path([...points].reverse(), ({metric}) => metric.least)}`;
  return card(title, svg('svg', {viewBox: '0 0 300 126'},
    svg('line', {class: 'axis', x1: 36, x2: 300, y1: 110, y2: 110}),
    svg('polygon', {class: 'band', points: band}),
    svg('polyline', {class: 'fleet', points: path(points, ({metric}) => metric.typical)}),
    svg('polyline', {class: 'chosen', points: path(points, ({chosen}) => chosen)}),
    label(32, 12, 'end', figure(top)), label(32, 24, 'end', first.metric.unit), label(32, 112, 'end', '0'),
    label(36, 123, 'start', sizeText(first.bytes)), label(298, 123, 'end', sizeText(last.bytes))));
}
