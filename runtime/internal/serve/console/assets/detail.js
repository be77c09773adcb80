// One index: how it stands, its columns and its generated SQL.
import { call } from './api.js';
import { sparkline } from './charts.js';
import { code, copyButton } from './code.js';
import { h } from './dom.js';
import { duration, whole } from './format.js';
import { live, nothing, panel } from './fresh.js';
import { asKnown, progress, recentRate, remarks } from './overview.js';
import { linkTo } from './place.js';
import { indexes, isOperator, rates, rateUnit, status } from './status.js';
import { badge, card, empty, entry, heading, notice, stats, table } from './widgets.js';

const standing = (index) => [
  stats(
    ['State', badge(index.state)],
    ['Offset', whole(index.offset)],
    isOperator() && ['Lag', duration(index.lag_seconds)],
    isOperator() && ['Backfill', progress(index)],
    isOperator() && ['Rows', whole(index.documents)],
    [rateUnit(), [sparkline(rates(index), 48), recentRate(index)]]),
  remarks(index),
  index.warning && notice(index.warning, 'warn'),
  index.next && notice(['The next version: ', badge(index.next.state), ' ', progress(index.next)]),
];

const columnTable = (index) => table([
  { title: 'Name', cell: (column) => h('code', { class: column.name.startsWith('_') && 'muted' }, column.name) },
  { title: 'Type', cell: (column) => h('code', { class: 'accent' }, column.type) },
  { title: 'Notes', cell: (column) => [column.not_null && 'never null', column.sql_name !== column.name && `${column.sql_name} in SQL`].filter(Boolean).join(', ') },
], index.columns.toSorted((a, b) => a.name.startsWith('_') - b.name.startsWith('_')));

const relationTable = (index) => table([
  { title: 'Name', cell: (relation) => relation.name },
  { title: 'To', cell: (relation) => h('a', { href: linkTo('query', relation.to) }, relation.to) },
  { title: 'On', cell: (relation) => h('code', null, relation.on.map((link) => `${link.column} = ${link.target}`).join(', ')) },
], index.relations);

function generatedSQL({ functions }) {
  const entries = functions.map((one) => entry(h('code', null, one.name), code(one.sql)));
  entries[0]?.setAttribute('open', '');
  return card('Generated SQL', entries, copyButton(() => functions.map((one) => `${one.sql};`).join('\n\n')));
}

export function detailPage({ name, signal }) {
  const find = () => indexes().find((index) => index.name === name);
  const index = find();
  const top = panel(status, signal, (_, stale) => (find() ? standing(asKnown(find(), stale)) : nothing(`No index is named ${name}.`)));
  if (!index) return [heading(name), top];
  const link = (label, page, of) => h('a', { class: 'button', href: linkTo(page, of) }, label);
  return [
    heading(name, `Source: ${index.source}`, index.rollups.map((rollup) => link(rollup.name, 'rollups', rollup.name)), link('Rejects', 'rejects', name), link('Query', 'query', name)),
    top,
    card('Columns', columnTable(index)),
    index.relations.length > 0 && card('Relations', relationTable(index)),
    isOperator() ? live(() => call(`v1/indexes/${name}/sql`), signal, generatedSQL, Infinity) : card('Generated SQL', empty('The SQL needs an operator’s token.')),
  ];
}
