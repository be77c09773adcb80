// The parts that pages are made of.
import { h } from './dom.js';
import { pretty, text } from './format.js';
import { linkTo } from './place.js';

export const heading = (title, subtitle, ...actions) =>
  h('header', { class: 'heading' }, h('div', null, h('h1', null, title), h('p', { class: 'muted' }, subtitle)), h('div', { class: 'row' }, actions));

export const card = (title, body, ...actions) =>
  h('section', { class: 'card' }, title && h('div', { class: 'heading' }, h('h2', null, title), actions), body);

export const entry = (summary, ...body) => h('details', { class: 'entry' }, h('summary', null, summary), body);

export const empty = (message) => h('p', { class: 'empty' }, message);

export const notice = (message, tone = 'accent') => h('p', { class: `notice ${tone}`, role: tone === 'bad' ? 'alert' : 'status' }, message);

export const field = (label, control) => h('label', null, label, control);

export const button = (label, onclick, kind) => h('button', { type: 'button', class: kind, onclick }, label);

// Each choice is a value, or a pair of a value and its label.
export const select = (attributes, choices, chosen) =>
  h('select', attributes, choices.map((choice) => [choice].flat()).map(([value, label]) => h('option', { value, selected: value === chosen }, label ?? value)));

export const stats = (...items) =>
  h('dl', { class: 'stats' }, items.filter(Boolean).map(([label, value, tone]) => h('div', { class: 'stat' }, h('dt', null, label), h('dd', { class: tone }, value))));

const tones = { live: 'good', delivered: 'good', backfilling: 'accent', pending: 'warn', waiting: 'warn', removed: 'muted', unknown: 'muted', withdrawn: 'muted' };

export const toneOf = (state) => tones[state] ?? 'bad';

export const badge = (state) => h('span', { class: `badge state ${toneOf(state)}` }, state.replace('_', ' '));

// Each column is { title, cell(row), number }.
export function table(columns, rows) {
  const shown = columns.filter(Boolean);
  const line = (tag, content) => h('tr', null, shown.map((column) => h(tag, { class: column.number && 'number' }, content(column))));
  return h('div', { class: 'scroll', tabindex: 0 },
    h('table', null,
      h('thead', null, line('th', (column) => column.title)),
      h('tbody', null, rows.map((row) => line('td', (column) => column.cell(row))))));
}

// Shows a value of the ledger. A long one unfolds, and a number is never cut.
export function datum(value) {
  const spelt = text(value);
  if (spelt.length <= 30 || /^-?[\d.]+$/.test(spelt)) return h('span', { class: value == null ? 'mono muted' : 'mono' }, spelt);
  return h('details', { class: 'long mono' }, h('summary', null, spelt), h('pre', null, typeof value === 'string' ? value : pretty(value)));
}

// A list that leads to #/page/choice.
export const chooser = (label, page, choices, chosen) =>
  field(label, select({ id: 'chooser', onchange: ({ target }) => location.assign(linkTo(page, target.value)) }, choices, chosen));
