// Charts a rollup: over time if it has a bucket, and else its largest groups.
import { call } from './api.js';
import { maxSeries, timeChart } from './charts.js';
import { h } from './dom.js';
import { approximate, isNumeric, text } from './format.js';
import { chooser, documentTable, staleNotice } from './query.js';
import { stateOf, status } from './status.js';
import { card, datum, empty, field, heading, outlet, select, table } from './widgets.js';

// The bucket is the last column of the key.
const bucketOf = (rollup) => rollup.columns.find((column) => column.name === rollup.key.at(-1) && column.type === 'timestamptz')?.name;

const read = (rollup, by, limit) =>
  call(`query/${rollup.name}`, JSON.stringify({ sort: by && { [by]: -1 }, limit, allow_stale: stateOf(rollup.name) !== 'live' }));

function toSeries(rollup, documents, bucket, value) {
  const groups = rollup.key.slice(0, -1);
  const known = documents.filter((row) => row[bucket] != null && row[value] != null).reverse();
  const weight = (one) => one.points.reduce((sum, point) => sum + Math.abs(approximate(point.value)), 0);
  return [...Map.groupBy(known, (row) => JSON.stringify(groups.map((group) => row[group]))).values()]
    .map((rows) => ({
      name: groups.map((group) => text(rows[0][group])).join(' · ') || value,
      points: rows.map((row) => ({ at: Date.parse(row[bucket]), value: row[value] })),
    }))
    .sort((a, b) => weight(b) - weight(a));
}

async function overTime(rollup, bucket, value) {
  const { documents, next } = await read(rollup, bucket, 1000);
  const series = toSeries(rollup, documents, bucket, value);
  const title = `${value} over time (UTC)`;
  const limits = [series.length > maxSeries && `The largest ${maxSeries} of ${series.length} groups.`, next && `From the latest ${documents.length} rows.`];
  return [
    series.length > 0 && card(title, timeChart(title, series.slice(0, maxSeries)), h('span', { class: 'muted' }, limits.filter(Boolean).join(' '))),
    card('Latest rows', documentTable(rollup, documents.slice(0, 50))),
  ];
}

async function largest(rollup, value) {
  const { documents } = await read(rollup, value, 25);
  const size = (row) => Math.abs(approximate(row[value] ?? 0));
  const max = Math.max(...documents.map(size)) || 1;
  return card(`Largest groups by ${value}`, documents.length === 0 ? documentTable(rollup, []) : table([
    ...rollup.key.map((name) => ({ title: name, cell: (row) => datum(row[name]) })),
    { title: value, number: true, cell: (row) => datum(row[value]) },
    { title: 'Size', cell: (row) => h('progress', { class: 'bar', value: size(row) / max, 'aria-hidden': 'true' }) },
  ], documents));
}

async function chart(rollup, value) {
  if (!value) return card('Rows', documentTable(rollup, (await read(rollup)).documents));
  return bucketOf(rollup) ? overTime(rollup, bucketOf(rollup), value) : largest(rollup, value);
}

export function rollupsPage(name) {
  const rollups = status.indexes.flatMap((index) => index.rollups).sort((a, b) => !bucketOf(a) - !bucketOf(b));
  const rollup = rollups.find((one) => !name || one.name === name);
  if (!rollup) return [heading('Rollups'), card(null, empty(name ? `No rollup is named ${name}.` : 'No filter declares a rollup.'))];
  const place = outlet();
  const values = rollup.columns.filter((column) => isNumeric(column) && !rollup.key.includes(column.name)).map((column) => column.name);
  const draw = () => place.load(() => chart(rollup, value.value));
  const value = select({ onchange: draw }, values);
  draw();
  return [
    heading('Rollups', 'Totals that are kept current with their index.',
      chooser('Rollup', 'rollups', rollups.map((one) => one.name), rollup.name), values.length > 0 && field('Value', value)),
    staleNotice(rollup.name),
    place.element,
  ];
}
