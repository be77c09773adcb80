// Draws charts as SVG. Positions are approximate; tooltips carry the exact values.
import { h, svg } from './dom.js';
import { approximate, moment, text } from './format.js';

export const maxSeries = 6;

const scale = (low, high, from, to) => (value) => from + (to - from) * (high === low ? 0.5 : (value - low) / (high - low));

const curve = (points, floor) => [
  svg('polygon', { class: 'area', points: [[points[0][0], floor], ...points, [points.at(-1)[0], floor]].join(' ') }),
  svg('polyline', { class: 'line', points: points.join(' ') }),
];

// Stretches the values so far over the whole width.
export function sparkline(values, width = 96, height = 22) {
  const drawn = values.length > 1 ? values : [values[0] ?? 0, values[0] ?? 0];
  const x = scale(0, drawn.length - 1, 1, width - 1);
  const y = scale(0, Math.max(...drawn) || 1, height - 2, 2);
  return svg('svg', { class: `spark ${drawn.some(Boolean) ? 'accent' : 'muted'}`, width, height, 'aria-hidden': 'true' },
    curve(drawn.map((value, i) => [x(i), y(value)]), height - 2));
}

// Round values that enclose zero and all of values.
function ticks(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (high - low || 1) / 5;
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(2, Math.ceil(high / step) - first + 1) }, (_, i) => (first + i) * step);
}

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

// A total belongs to its bucket alone, so nothing joins one to the next.
const stems = (points, floor) => svg('path', { class: 'stem', d: points.map(([x, y]) => `M${x} ${floor}V${y}`).join('') });

// A balance holds until the next one.
const steps = (points, floor) => curve(points.flatMap((point, i) => (i ? [[point[0], points[i - 1][1]], point] : [point])), floor);

// Each series is { name, points: [{ at, value }] }, oldest first, with at in milliseconds.
export const bucketChart = (label, series) => timeChart(label, series, stems);

export const balanceChart = (label, one) => timeChart(label, [one], steps);

function timeChart(label, series, draw) {
  const points = series.flatMap((one) => one.points);
  const times = [...new Set(points.map((point) => point.at))].sort((a, b) => a - b);
  const levels = ticks(points.map((point) => approximate(point.value)));
  const x = scale(times[0], times.at(-1), 70, 955);
  const y = scale(levels[0], levels.at(-1), 270, 14);
  const labelled = times.reduce((kept, at) => (kept.length && x(at) - x(kept.at(-1)) < 110 ? kept : [...kept, at]), []);
  const place = (point) => [x(point.at), y(approximate(point.value))];
  const dot = (name, point) =>
    svg('circle', { class: 'dot', cx: place(point)[0], cy: place(point)[1], r: 3 }, svg('title', null, `${name}\n${moment(point.at)}\n${text(point.value)}`));
  const chart = svg('svg', { class: 'chart', viewBox: '0 0 1000 300', role: 'img', 'aria-label': label },
    levels.map((level) => [
      svg('line', { x1: 56, x2: 990, y1: y(level), y2: y(level) }),
      svg('text', { x: 46, y: y(level) + 4, 'text-anchor': 'end' }, compact.format(level)),
    ]),
    labelled.map((at) => svg('text', { x: x(at), y: 292, 'text-anchor': 'middle' }, moment(at).slice(5, 16))),
    series.map((one, i) => svg('g', { class: `series${i}` }, draw(one.points.map(place), y(0)), one.points.map((point) => dot(one.name, point)))));
  return h('div', { class: 'stack padded' },
    h('div', { class: 'scroll' }, chart),
    h('div', { class: 'row legend' }, series.map((one, i) => h('span', { class: `series${i}`, title: one.name }, `● ${one.name}`))));
}
