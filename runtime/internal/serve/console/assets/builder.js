// The form that builds the body of a query.
import { h } from './dom.js';
import { stateOf } from './status.js';
import { button, field, select } from './widgets.js';

const operators = [
  ['$eq', '='], ['$ne', '≠'], ['$gt', '>'], ['$gte', '≥'], ['$lt', '<'], ['$lte', '≤'],
  ['$in', 'is one of (a, b, …)'], ['null', 'is null'], ['set', 'is not null'],
];

const takesValue = (operator) => operator.startsWith('$');

// Numbers go as strings, which the server reads with every digit.
const operand = (column, value) => (['boolean', 'jsonb'].includes(column.type) && /^(true|false)$/.test(value) ? value === 'true' : value);

function test(column, operator, value) {
  if (!takesValue(operator)) return { $exists: operator === 'set' };
  return { [operator]: operator === '$in' ? value.split(',').map((item) => operand(column, item.trim())) : operand(column, value) };
}

function condition(columns, remove) {
  const name = select({ name: 'column', 'aria-label': 'Column' }, columns.map((column) => column.name));
  const path = h('input', { name: 'path', 'aria-label': 'Path inside the column', placeholder: 'path.inside' });
  const operator = select({ name: 'operator', 'aria-label': 'Operator' }, operators);
  const value = h('input', { name: 'value', 'aria-label': 'Value' });
  const element = h('div', { class: 'row' }, name, path, operator, value, button('Remove', remove));
  function read() {
    const column = columns[name.selectedIndex];
    path.hidden = column.type !== 'jsonb';
    value.hidden = !takesValue(operator.value);
    value.placeholder = column.type === 'timestamptz' ? '2026-01-31T12:00:00Z' : column.type;
    return { [path.hidden || !path.value ? column.name : `${column.name}.${path.value}`]: test(column, operator.value, value.value) };
  }
  return { element, read };
}

export const ownFirst = (names) => [...names.filter((name) => !name.startsWith('_')), ...names.filter((name) => name.startsWith('_'))];

// Calls changed with the request, at once and after every edit.
export function builder(index, changed) {
  const names = ownFirst(index.columns.map((column) => column.name));
  const columns = names.map((name) => index.columns.find((column) => column.name === name));
  const conditions = new Set();
  const list = h('div', { class: 'stack', hidden: true });
  const sort = select({ name: 'sort' }, [['', 'default order'], ...names]);
  const order = select({ name: 'order' }, [['desc', 'descending'], ['asc', 'ascending']]);
  const limit = h('input', { name: 'limit', type: 'number', min: 1, max: 1000, value: 25 });
  const [live, count, stale] = ['live', 'count', 'allow_stale'].map((name) => h('input', { name, type: 'checkbox' }));
  stale.checked = stateOf(index.name) !== 'live';
  const adder = button('Add condition', add);

  function update() {
    const tests = [...conditions].map((one) => one.read());
    list.hidden = tests.length === 0;
    order.disabled = !sort.value;
    changed({
      filter: tests.length > 1 ? { $and: tests } : tests[0],
      sort: sort.value ? { [sort.value]: order.value === 'desc' ? -1 : 1 } : undefined,
      limit: limit.valueAsNumber || undefined,
      live: live.checked || undefined,
      count: count.checked || undefined,
      allow_stale: stale.checked || undefined,
    });
  }

  function add() {
    const one = condition(columns, () => {
      conditions.delete(one);
      one.element.remove();
      adder.focus();
      update();
    });
    conditions.add(one);
    list.append(one.element);
    update();
    one.element.firstChild.focus();
  }

  update();
  return h('div', { class: 'stack', oninput: update }, list,
    h('div', { class: 'row' }, adder, field('Sort by', sort), field('Direction', order), field('Limit', limit),
      names.includes('_archived_at_offset') && field(live, 'Live contracts only'), field(count, 'Count matches'), field(stale, 'Allow stale rows')));
}
