// Builds a query, shows it as curl, and pages through its results.
import { whyNoRows } from './account.js';
import { call, curl, parse } from './api.js';
import { builder, ownFirst } from './builder.js';
import { code, copyButton } from './code.js';
import { fill, h } from './dom.js';
import { isNumeric, pretty, whole } from './format.js';
import { queryable, stateOf } from './status.js';
import { card, datum, empty, field, heading, notice, outlet, paged, select, table } from './widgets.js';

// A list that leads to #/page/choice.
export const chooser = (label, page, choices, chosen) =>
  field(label, select({ id: 'chooser', onchange: ({ target }) => (location.hash = `#/${page}/${target.value}`) }, choices, chosen));

// Says so when the rows that follow may not be current.
export const staleNotice = (name) =>
  stateOf(name) !== 'live' && notice(`${name} is not live: its state is ${stateOf(name)}. Its rows may differ from the ledger.`);

export function documentTable(index, documents) {
  if (documents.length === 0) return empty(`No row matches.${whyNoRows()}`);
  const numeric = index.columns.filter(isNumeric).map((column) => column.name);
  const names = ownFirst([...new Set(documents.flatMap(Object.keys))]);
  return table(names.map((name) => ({ title: name, number: numeric.includes(name), cell: (row) => datum(row[name]) })), documents);
}

async function readPage(index, body, after) {
  const page = await call(`query/${index.name}`, after ? JSON.stringify({ ...parse(body), after }) : body);
  const of = 'count' in page ? ` of ${whole(page.count)}` : '';
  return { title: `Rows: ${page.documents.length}${of}, at offset ${whole(page.offset)}`, body: documentTable(index, page.documents), next: page.next };
}

export function queryPage(name) {
  const index = queryable().find((one) => !name || one.name === name);
  if (!index) return [heading('Query'), card(null, empty(name ? `${name} cannot be queried.` : 'There is no index to query.'))];
  const results = outlet();
  const command = h('div', { id: 'curl' });
  const showCommand = () => fill(command, code(curl(`query/${index.name}`, editor.value)));
  const editor = h('textarea', { 'aria-label': 'Request', rows: 7, spellcheck: 'false', oninput: showCommand });
  const controls = builder(index, (request) => {
    editor.value = pretty(request);
    showCommand();
  });
  function run(event) {
    event?.preventDefault();
    const body = editor.value;
    paged(results, (after) => readPage(index, body, after));
  }
  run();
  return [
    heading('Query', 'Build a request, or edit its JSON.', chooser('Index or rollup', 'query', queryable().map((one) => one.name), index.name)),
    staleNotice(index.name),
    h('form', { class: 'stack', onsubmit: run },
      card(null, h('div', { class: 'padded' }, controls)),
      h('div', { class: 'split' },
        card('Request', h('div', { class: 'padded' }, editor), h('button', { class: 'primary small' }, 'Run query')),
        card('As curl', command, copyButton(() => command.textContent)))),
    results.element,
  ];
}
