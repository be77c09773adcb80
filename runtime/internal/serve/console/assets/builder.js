// The form of a query. Each control changes only its own key of the request, so that what was written by hand stays.
import { conditionControls, conditionsOf, filterOf } from './conditions.js';
import { fill, h } from './dom.js';
import { isNumeric, text } from './format.js';
import { ownFirst } from './rows.js';
import { button, field, select } from './widgets.js';

const functions = ['sum', 'count', 'count_distinct', 'avg', 'min', 'max', 'first', 'last'];
const spans = [['', 'no bucket'], ['1h', 'hour'], ['1d', 'day'], ['1w', 'week'], ['1mo', 'month']];

// A select that can show a value that is not among its choices.
const choice = (name, choices, chosen, pick) =>
  select({ name, 'aria-label': name, oninput: ({ target }) => pick(target.value) },
    choices.some((one) => [one].flat()[0] === chosen) ? choices : [...choices, chosen], chosen);

// Rows that can be added and removed. Save hears of every change.
function list(label, items, blank, controls, save) {
  const rows = h('div', { class: 'stack', oninput: save });
  const adder = button(label, () => (items.push(blank()), draw(), save(), rows.lastChild.firstChild.focus()));
  const remover = (i) => button('Remove', () => (items.splice(i, 1), draw(), save(), adder.focus()));
  const draw = () => (fill(rows, items.map((item, i) => h('div', { class: 'row' }, controls(item), remover(i)))).hidden = items.length === 0);
  draw();
  return { rows, adder };
}

function totalsControls(columns, request, set) {
  const names = columns.map((column) => column.name);
  const groups = [request.group_by ?? []].flat().map((name) => ({ name }));
  const values = Object.entries(request.values ?? {}).map(([name, call]) => ({ name, call: (text(call).match(/^(\w*)\((.*)\)$/) ?? ['', text(call), '']).slice(1) }));
  const spelt = ({ name, call }) => [name ?? call.filter(Boolean).join('_'), `${call[0]}(${call[1]})`];
  const rename = (value, part) => (picked) => Object.assign(value, { name: undefined, call: value.call.with(part, picked) });
  const amount = columns.find((column) => isNumeric(column) && !column.name.startsWith('_'));
  const times = columns.filter((column) => column.type === 'timestamptz').map((column) => column.name);
  const bucket = { column: times[0], every: '', ...request.bucket };
  const setBucket = (key) => (picked) => set('bucket', Object.assign(bucket, { [key]: picked }).every ? bucket : undefined);
  return {
    lists: [
      list('Add group', groups, () => ({ name: names[0] }), (group) => field('Group by', choice('group', names, group.name, (name) => (group.name = name))),
        () => set('group_by', groups.length ? groups.map((group) => group.name) : undefined)),
      list('Add total', values, () => ({ call: amount ? ['sum', amount.name] : ['count', ''] }),
        (value) => [field('Total', choice('function', functions, value.call[0], rename(value, 0))), field('Of', choice('input', [['', 'rows'], ...names], value.call[1], rename(value, 1)))],
        () => set('values', values.length ? Object.fromEntries(values.map(spelt)) : undefined)),
    ],
    bucket: times.length > 0 && [field('Totals per', choice('every', spans, bucket.every, setBucket('every'))), field('By the time', choice('time', times, bucket.column, setBucket('column')))],
  };
}

function sortControls(names, request, set) {
  const totals = [request.group_by ?? [], request.bucket?.column ?? [], Object.keys(request.values ?? {})].flat();
  const choices = (totals.length ? totals : names).flatMap((name) => [[JSON.stringify([`-${name}`]), `${name}, descending`], [JSON.stringify([name]), `${name}, ascending`]]);
  return field('Sort by', choice('sort', [['', 'default order'], ...choices], request.sort ? JSON.stringify(request.sort) : '', (picked) => set('sort', picked ? JSON.parse(picked) : undefined)));
}

// Changes request in place, and calls changed after every edit.
export function builder(index, request, changed) {
  const names = ownFirst(index.columns.map((column) => column.name));
  const columns = names.map((name) => index.columns.find((column) => column.name === name));
  const sort = h('div');
  const showSort = () => fill(sort, sortControls(names, request, set));
  function set(key, value) {
    request[key] = value;
    if (key !== 'sort') showSort();
    changed();
  }
  const conditions = conditionsOf(columns, request.filter);
  const totals = totalsControls(columns, request, set);
  const lists = [
    list('Add condition', conditions, () => ({ column: columns[0], path: '', operator: '$eq', value: '' }), (one) => conditionControls(columns, one),
      () => set('filter', conditions.length ? filterOf(conditions) : undefined)),
    ...totals.lists,
  ];
  const input = (label, name, attributes, read) => field(label, h('input', { name, value: request[name] != null && text(request[name]), ...attributes, oninput: ({ target }) => set(name, read(target) || undefined) }));
  const flag = (label, name) => field(h('input', { name, type: 'checkbox', checked: request[name] === true, oninput: ({ target }) => set(name, target.checked || undefined) }), label);
  showSort();
  return h('div', { class: 'stack' }, lists.map((one) => one.rows), h('div', { class: 'row' }, lists.map((one) => one.adder), totals.bucket),
    h('div', { class: 'row' }, sort, input('Limit', 'limit', { type: 'number', min: 1, max: 1000 }, (control) => control.valueAsNumber),
      input('As of', 'as_of', { placeholder: 'an offset or a time' }, (control) => control.value.trim()),
      names.includes('_archived_at_offset') && flag('Live contracts only', 'live'), flag('Count matches', 'count'), flag('Allow stale rows', 'allow_stale')));
}
