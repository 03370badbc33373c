// The page's state and sections. Each draws only what is in view, so that 10,000 nodes stay quick.

/**
 * @typedef {{name: string, unit: string, better: string, step: number, typical: ?number, baseline: ?number,
 *   least?: number, most?: number, counts?: number[], link?: [string, number, number], curve?: [string, number],
 *   at: number, marks: Map<number, number>}} Metric
 */

const find = (/** @type {string} */ selector) => document.querySelector(selector);
const data = JSON.parse(find('#data').textContent);
const VERDICTS = ['healthy', 'faulty', 'could not tell'];
const SEVERITIES = ['Note', 'In doubt', 'Fault'];
const ROW_HEIGHT = 20;

/** @type {(base64: string) => Float32Array} */
function floats(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; ++at) bytes[at] = text.charCodeAt(at);
  return new Float32Array(bytes.buffer);
}

/** @type {<T>(items: T[], keyOf: (item: T) => string) => [string, T[]][]} */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return [...groups];
}

const nodes = data.nodes.map(([name, verdict, hardware], at) => ({name, verdict, hardware, at, findings: []}));
const findings = data.findings
  .map(([node, severity, cause, part, text, advice]) => ({node: nodes[node], severity, cause, part, text, advice}))
  .sort((a, b) => b.severity - a.severity);
for (const finding of findings) finding.node?.findings.push(finding);
/** @type {Metric[]} */
const metrics = data.metrics.map((metric, at) => ({...metric, at, marks: new Map()}));
const marks = floats(data.marks);
for (let at = 0; at < marks.length; at += 3) metrics[marks[at + 1]].marks.set(marks[at], marks[at + 2]);
const heat = floats(data.heat);
const worstFirst = [1, 2, 0].flatMap((verdict) => nodes.filter((node) => node.verdict === verdict));

const view = {query: '', node: worstFirst[0], values: /** @type {?Float32Array} */ (null), listed: worstFirst};
const matches = (/** @type {string} */ text) => text.toLowerCase().includes(view.query);
const wordsOf = (finding) => `${finding.node?.name ?? ''} ${finding.part} ${finding.cause} ${finding.text}`;
const chosenValue = (/** @type {Metric} */ metric) => view.values?.[metric.at] ?? metric.marks.get(view.node.at) ?? NaN;
const expectedOf = (/** @type {Metric} */ metric) => metric.baseline || metric.typical;

/** @type {(metric: Metric, value: number, expected: number) => number} */
const speedOf = (metric, value, expected) => (metric.better === 'lower' ? expected / value : value / expected);

/** A search that is about something else leaves a list whole. @type {<T>(items: T[], test: (item: T) => boolean) => T[]} */
function narrowed(items, test) {
  const found = items.filter(test);
  return found.length > 0 ? found : items;
}

/** Puts `holder` into `place` with the first items, and a button for more. */
function paged(place, holder, items, size, draw) {
  let shown = 0;
  const more = html('button', {class: 'more', click: () => add(4 * size)});
  function add(count) {
    holder.append(...items.slice(shown, shown + count).map(draw));
    shown = Math.min(items.length, shown + count);
    more.textContent = `Show more (${items.length - shown} left)`;
    more.hidden = shown === items.length;
  }
  place.replaceChildren(holder, more);
  add(size);
}

function showCards(section, items, size, draw) {
  find(section).hidden = items.length === 0;
  paged(find(`${section} .content`), html('div', {class: 'cards'}), items, size, draw);
}

function showFindings() {
  const listed = findings.filter((finding) => matches(wordsOf(finding)));
  const causes = grouped(findings, (finding) => `${finding.severity}${finding.cause}`).slice(0, 30);
  find('#findings .causes').replaceChildren(...causes.map(([, [{severity, cause}, ...others]]) =>
    html('button', {class: `severity-${severity}`, click: () => search(view.query === cause.toLowerCase() ? '' : cause)},
         `${cause}: ${others.length + 1}`)));
  paged(find('#findings .content'), html('table'), listed, 6, ({node, severity, part, text, advice}) =>
    html('tr', {class: `severity-${severity}`},
      html('td', {class: 'short tone'}, SEVERITIES[severity]),
      html('td', {class: 'short'}, node ? html('button', {click: () => choose(node, true)}, node.name) : 'The run'),
      html('td', {class: part.length < 12 ? 'short' : ''}, part),
      html('td', {class: 'text'}, text, html('div', {class: 'advice'}, advice))));
  if (listed.length === 0) find('#findings .content').append(view.query ? 'None match the search.' : 'None.');
}

function heatCell(node, step) {
  const cell = heat[step * nodes.length + node.at];
  const speed = cell < 0 ? -1 - cell : cell;
  const style = cell < 0 ? 'background:var(--bad);color:#fff' : `background:${speedColour(speed)};color:var(--faint)`;
  const text = speed > 0 ? `${Math.min(999, 100 * speed).toFixed(0)}%` : cell < 0 ? 'fail' : '';
  return html('div', {style, title: `${node.name}: ${data.steps[step]}`}, text);
}

function showHeat() {
  const first = Math.floor(find('#heat .scroller').scrollTop / ROW_HEIGHT);
  const rows = find('#heat .rows');
  const above = Math.min(first, view.listed.length) * ROW_HEIGHT;
  rows.style.cssText = `padding-top:${above}px;height:${view.listed.length * ROW_HEIGHT - above}px`;
  rows.replaceChildren(...view.listed.slice(first, first + 24).map((node) =>
    html('div', {class: `row verdict-${node.verdict} ${node === view.node ? 'chosen' : ''}`, click: () => choose(node)},
         html('button', {title: node.name}, node.name), ...data.steps.map((_, step) => heatCell(node, step)))));
}

function showDetail() {
  const {node} = view;
  const isMarked = (metric) => metric.marks.has(node.at);
  const rows = narrowed(metrics, (metric) => matches(metric.name))
    .filter((metric) => isMarked(metric) || (metric.counts && !Number.isNaN(chosenValue(metric))))
    .sort((a, b) => isMarked(b) - isMarked(a));
  const list = html('div');
  const heads = html('tr', {}, ...['Metric', 'Value', 'Expected', ''].map((name) => html('th', {}, name)));
  paged(list, html('table', {}, heads), rows, 40, (metric) => {
    const change = 100 * (chosenValue(metric) / expectedOf(metric) - 1);
    return html('tr', {class: isMarked(metric) ? 'marked' : ''},
      html('td', {class: 'text'}, metric.name),
      html('td', {class: 'number'}, `${figure(chosenValue(metric))} ${metric.unit}`),
      html('td', {class: 'number'}, figure(expectedOf(metric))),
      html('td', {class: 'number'}, Number.isFinite(change) ? `${change > 0 ? '+' : ''}${change.toFixed(1)}%` : ''));
  });
  find('#detail').replaceChildren(
    html('h3', {class: `verdict-${node.verdict}`}, `${node.name}: `, html('span', {class: 'tone'}, VERDICTS[node.verdict])),
    html('p', {class: 'legend'}, node.hardware),
    ...node.findings.map(({severity, part, text, advice}) => html('p', {class: `severity-${severity}`},
      html('span', {class: 'tone'}, `${part || SEVERITIES[severity]}: `), `${text}. `, html('span', {class: 'advice'}, advice))),
    view.values ? '' : html('p', {class: 'legend'}, 'In a fleet this large, the page holds single values only for some nodes, the bad ones first.'),
    rows.length > 0 ? list : '');
}

function showCharts() {
  const shown = narrowed(metrics.filter((metric) => metric.counts), (metric) => matches(metric.name));
  const weight = (metric) => (metric.marks.has(view.node.at) ? nodes.length : 0) + metric.marks.size;
  const byWeight = (groups) => groups.sort(([, a], [, b]) => Math.max(...b.map(weight)) - Math.max(...a.map(weight)));
  showCards('#distributions', [...shown].sort((a, b) => weight(b) - weight(a)), 8, (metric) => histogram(metric,
    [...metric.marks].map(([node, value]) => ({name: nodes[node].name, value, choose: () => choose(nodes[node], true)})),
    chosenValue(metric)));

  find('#links .legend').textContent = `${view.values ? view.node.name : "The fleet's medians"}, from the row's GPU to the column's.`;
  showCards('#links', byWeight(grouped(shown.filter((metric) => metric.link), (metric) => metric.link[0])), 4, ([name, links]) => {
    const valueOf = (metric) => (view.values ? chosenValue(metric) : metric.typical ?? NaN);
    const middle = links.map(valueOf).sort((a, b) => a - b)[links.length >> 1];
    return gpuMatrix(name, links.map((metric) => ({
      from: metric.link[1], to: metric.link[2], value: valueOf(metric),
      speed: speedOf(metric, valueOf(metric), nodes.length > 2 ? expectedOf(metric) : metric.baseline || middle)})));
  });

  find('#curves .legend').textContent = `The fleet's median and range in grey, and ${view.node.name} in blue.`;
  const sweeps = grouped(shown.filter((metric) => metric.curve), (metric) => metric.curve[0]).filter(([, points]) => points.length > 1);
  showCards('#curves', byWeight(sweeps), 4, ([name, points]) => curve(name,
    points.map((metric) => ({bytes: metric.curve[1], metric, chosen: chosenValue(metric)})).sort((a, b) => a.bytes - b.bytes)));
}

/** @type {(node: Object, reveal?: boolean) => void} */
function choose(node, reveal = false) {
  view.node = node;
  view.values = node.at in data.values ? floats(data.values[node.at]) : null;
  showHeat();
  showDetail();
  showCharts();
  if (reveal) find('#nodes').scrollIntoView({behavior: 'smooth'});
}

/** @type {(text: string) => void} */
function search(text) {
  find('#search').value = text;
  view.query = text.trim().toLowerCase();
  view.listed = narrowed(worstFirst, (node) => matches(node.name) || node.findings.some((finding) => matches(wordsOf(finding))));
  find('#heat .scroller').scrollTop = 0;
  showFindings();
  choose(view.listed.includes(view.node) ? view.node : view.listed[0]);
}

/** A link such as report.html#node-17 opens the page on that search. */
function searchOfAddress() {
  return new URLSearchParams(`q=${location.hash.slice(1)}`).get('q');
}

find('#heat .heads').append(html('div'), ...data.steps.map((step) => html('div', {title: step}, step.replace(/^.*pytorch-/, ''))));
find('#heat .scroller').addEventListener('scroll', showHeat);
find('#search').addEventListener('input', (event) => search(event.target.value));
showCards('#pairs', data.pairs, 4, (kind) => hostMatrix(kind, floats(kind.cells), (node) => nodes[node].name));
search(searchOfAddress());
