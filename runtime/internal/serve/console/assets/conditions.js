// Turns a query's filter into the conditions of a form, and back. What the form cannot show is kept as it was written.
import { h } from './dom.js';
import { select } from './widgets.js';

const operators = [
  ['$eq', '='], ['$ne', '≠'], ['$gt', '>'], ['$gte', '≥'], ['$lt', '<'], ['$lte', '≤'], ['$prefix', 'starts with'],
  ['$in', 'is one of (a, b, …)'], ['$nin', 'is none of (a, b, …)'], ['null', 'is null'], ['set', 'is not null'],
];

const takesValue = (operator) => operator.startsWith('$');
const takesList = (operator) => operator === '$in' || operator === '$nin';

// Numbers go as strings, which the server reads with every digit.
const operand = (column, value) => (['boolean', 'jsonb'].includes(column.type) && /^(true|false)$/.test(value) ? value === 'true' : value);

function spell({ written, column, path, operator, value }) {
  if (written) return written;
  const values = (takesList(operator) ? value.split(',') : [value]).map((one) => operand(column, one.trim()));
  const test = takesValue(operator) ? { [operator]: takesList(operator) ? values : values[0] } : { $exists: operator === 'set' };
  return { [column.type === 'jsonb' && path ? `${column.name}.${path}` : column.name]: test };
}

export const filterOf = (conditions) => (conditions.length > 1 ? { $and: conditions.map(spell) } : spell(conditions[0]));

function condition(columns, key, test) {
  const column = columns.find(({ name }) => name === key) ?? columns.find(({ name, type }) => type === 'jsonb' && key.startsWith(`${name}.`));
  const [given, value] = Object.entries(test ?? {})[0] ?? [];
  const operator = given === '$exists' ? (value ? 'set' : 'null') : given;
  const guess = column && operators.some(([one]) => one === operator) && { column, path: key.slice(column.name.length + 1), operator, value: [value].flat().join(', ') };
  return guess && JSON.stringify(spell(guess)) === JSON.stringify({ [key]: test }) ? guess : { written: { [key]: test } };
}

export const conditionsOf = (columns, filter) => Object.entries(filter ?? {}).flatMap(([key, test]) =>
  (key === '$and' && Array.isArray(test) ? test.flatMap((one) => conditionsOf(columns, one)) : condition(columns, key, test)));

// The controls of one condition, which change it in place.
export function conditionControls(columns, one) {
  if (one.written) return h('code', { class: 'wraps' }, JSON.stringify(one.written));
  const name = select({ name: 'column', 'aria-label': 'Column', oninput: read }, columns.map((column) => column.name), one.column.name);
  const path = h('input', { name: 'path', 'aria-label': 'Path inside the column', placeholder: 'path.inside', value: one.path, oninput: read });
  const operator = select({ name: 'operator', 'aria-label': 'Operator', oninput: read }, operators, one.operator);
  const value = h('input', { name: 'value', 'aria-label': 'Value', value: one.value, oninput: read });
  function read() {
    Object.assign(one, { column: columns[name.selectedIndex], path: path.value.trim(), operator: operator.value, value: value.value });
    path.hidden = one.column.type !== 'jsonb';
    value.hidden = !takesValue(one.operator);
    value.placeholder = one.column.type === 'timestamptz' ? '2026-01-31T12:00:00Z' : one.column.type;
  }
  read();
  return [name, path, operator, value];
}
