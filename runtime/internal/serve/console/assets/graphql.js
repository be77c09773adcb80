// Runs GraphQL queries beside the schema.
import { curl, parse, send } from './api.js';
import { code, copyButton } from './code.js';
import { fill, h } from './dom.js';
import { pretty } from './format.js';
import { live, nothing, panel, source } from './fresh.js';
import { remember } from './place.js';
import { firstExample, readSchema, schemaBrowser } from './schema.js';
import { button, card, field, heading } from './widgets.js';

function request(query, variables) {
  try {
    return JSON.stringify({ query, variables: variables.trim() ? parse(variables) : undefined });
  } catch (error) {
    throw Object.assign(new Error(`The variables are not JSON: ${error.message}`), { lasting: true });
  }
}

export function graphqlPage({ parameters, signal }) {
  const keep = () => remember({ query: editor.value, variables: variables.value });
  const editor = h('textarea', { id: 'operation', rows: 13, spellcheck: 'false', oninput: keep }, parameters.query);
  const variables = h('textarea', { id: 'variables', rows: 2, spellcheck: 'false', placeholder: '{}', oninput: keep }, parameters.variables);
  const result = h('div', { id: 'result' }, nothing('Run the query to see its answer.'));
  let running;
  function run() {
    running?.abort();
    running = new AbortController();
    keep();
    const asked = [editor.value, variables.value];
    fill(result, live(() => send('graphql', request(...asked)), AbortSignal.any([signal, running.signal]), ({ answer }) =>
      card(answer.errors ? 'Errors' : 'Result', code(pretty(answer)), h('div', { class: 'row' }, copyButton(() => curl('graphql', request(...asked)), 'Copy as curl'))), Infinity));
  }
  const schema = source(readSchema, signal, Infinity);
  schema.on(() => schema.data && (editor.value ||= firstExample(schema.data)));
  const onkeydown = (event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && run();
  return [
    heading('GraphQL', 'Ctrl+Enter or ⌘+Enter runs the query.'),
    h('div', { class: 'split' },
      card('Operation', h('div', { class: 'stack padded', onkeydown }, field('Query', editor), field('Variables', variables)), button('Run', run, 'primary small')),
      result),
    panel(schema, signal, (read) => schemaBrowser(read, (query) => ((editor.value = query), editor.focus(), run()))),
  ];
}
