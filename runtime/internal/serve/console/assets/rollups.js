// Charts a rollup: over time if it has a bucket, and else its largest groups.
import { rowsOf } from './api.js';
import { bucketChart, maxSeries } from './charts.js';
import { h } from './dom.js';
import { approximate, isNumeric, text } from './format.js';
import { live, nothing } from './fresh.js';
import { go } from './place.js';
import { caveats, documentTable, linked, reach } from './rows.js';
import { indexes } from './status.js';
import { card, chooser, datum, field, heading, select, table } from './widgets.js';

// The bucket is the last column of the key.
const bucketOf = (rollup) => rollup.columns.find((column) => column.name === rollup.key.at(-1) && column.type === 'timestamptz')?.name;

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

function overTime(rollup, bucket, value, { documents, next }) {
  const series = toSeries(rollup, documents, bucket, value);
  const title = `${value} over time (UTC)`;
  const limits = [series.length > maxSeries && `The largest ${maxSeries} of ${series.length} groups.`, next && `From the latest ${documents.length} rows.`];
  return [
    series.length > 0 && card(title, bucketChart(title, series.slice(0, maxSeries)), h('span', { class: 'muted' }, limits.filter(Boolean).join(' '))),
    card('Latest rows', documentTable(rollup, documents.slice(0, 50))),
  ];
}

function largest(rollup, value, { documents }) {
  const size = (row) => Math.abs(approximate(row[value] ?? 0));
  const max = Math.max(...documents.map(size)) || 1;
  return card(`Largest groups by ${value}`, documents.length === 0 ? documentTable(rollup, []) : table([
    ...rollup.key.map((name) => ({ title: name, cell: (row) => linked(name, row[name]) })),
    { title: value, number: true, cell: (row) => datum(row[value]) },
    { title: 'Size', cell: (row) => h('progress', { class: 'bar', value: size(row) / max, 'aria-hidden': 'true' }) },
  ], documents));
}

function chart(rollup, value, page) {
  if (!value) return card('Rows', documentTable(rollup, page.documents));
  return bucketOf(rollup) ? overTime(rollup, bucketOf(rollup), value, page) : largest(rollup, value, page);
}

export function rollupsPage({ name, parameters, signal }) {
  const rollups = indexes().flatMap((index) => index.rollups).sort((a, b) => !bucketOf(a) - !bucketOf(b));
  const rollup = rollups.find((one) => !name || one.name === name);
  if (!rollup) return [heading('Rollups'), nothing(name ? `No rollup is named ${name}.` : 'No filter declares a rollup.')];
  const values = rollup.columns.filter((column) => isNumeric(column) && !rollup.key.includes(column.name)).map((column) => column.name);
  const value = values.includes(parameters.value) ? parameters.value : values[0];
  const query = value && { sort: { [bucketOf(rollup) ?? value]: -1 }, limit: bucketOf(rollup) ? 1000 : 25 };
  return [
    heading('Rollups', 'The totals that filters declare.', chooser('Rollup', 'rollups', rollups.map((one) => one.name), rollup.name),
      value && field('Value', select({ id: 'value', onchange: ({ target }) => go({ value: target.value }) }, values, value))),
    live(() => rowsOf(rollup.name, query), signal, (page) => [caveats(rollup.name, page), chart(rollup, value, page), reach(page)]),
  ];
}
