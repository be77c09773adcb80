// Builds a query, shows it as curl, and pages through its results.
import { call, curl, parse } from './api.js';
import { builder } from './builder.js';
import { code, copyButton } from './code.js';
import { fill, h } from './dom.js';
import { pretty, whole } from './format.js';
import { nothing, paged } from './fresh.js';
import { go, remember } from './place.js';
import { caveats, csvButton, documentTable, reach } from './rows.js';
import { queryable } from './status.js';
import { card, chooser, heading, notice } from './widgets.js';

// The request that a text holds, or undefined.
function requestIn(text) {
  try {
    const request = parse(text);
    return request?.constructor === Object ? request : undefined;
  } catch {
    return undefined;
  }
}

const withCursor = (body, after) => (after && requestIn(body) ? pretty({ ...requestIn(body), after }) : body);

const result = (index) => (page) => [
  caveats(index.name, page),
  card(`Rows: ${page.documents.length}${'count' in page ? ` of ${whole(page.count)}` : ''}`, documentTable(index, page.documents), reach(page)),
];

export function queryPage({ name, parameters, signal }) {
  const index = queryable().find((one) => !name || one.name === name);
  if (!index) return [heading('Query'), nothing(name ? `${name} cannot be queried.` : 'There is no index to query.')];
  const [path, asked] = [`query/${index.name}`, parameters.q ?? pretty({ limit: 25 })];
  let cursor = parameters.after;
  const [command, controls] = [h('div', { id: 'curl' }), h('div', { class: 'padded' })];
  const editor = h('textarea', { id: 'request', 'aria-label': 'Request', rows: 7, spellcheck: 'false', oninput: () => (edited(), showForm()) }, parameters.draft ?? asked);
  const showCommand = () => fill(command, code(curl(path, withCursor(editor.value, editor.value === asked && cursor))));
  function edited() {
    remember({ draft: editor.value !== asked && editor.value });
    showCommand();
  }
  function showForm() {
    const request = requestIn(editor.value);
    fill(controls, request ? builder(index, request, () => ((editor.value = pretty(request)), edited())) : notice('The form comes back once the request is a JSON object.', 'warn'));
  }
  function turned(after) {
    remember({ after: (cursor = after) });
    showCommand();
  }
  const results = paged((after) => call(path, withCursor(asked, after)), signal, result(index), { first: cursor, turned, every: 15000 });
  function run(event) {
    event.preventDefault();
    if (editor.value === asked && !cursor) return results.pages.restart();
    remember({ draft: null });
    go({ q: editor.value, after: null });
  }
  showForm();
  showCommand();
  return [
    heading('Query', 'Build a request, or edit its JSON.', chooser('Index or rollup', 'query', queryable().map((one) => one.name), index.name)),
    h('form', { class: 'stack', onsubmit: run },
      card(null, controls),
      h('div', { class: 'split' },
        card('Request', h('div', { class: 'padded' }, editor), h('button', { id: 'run', class: 'primary small' }, 'Run query')),
        card('As curl', command, copyButton(() => command.textContent)))),
    results.element,
    h('div', { class: 'row' }, csvButton(index.name, () => ({ ...parse(asked), limit: undefined, after: undefined }))),
  ];
}
