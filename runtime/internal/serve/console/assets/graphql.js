// Runs GraphQL queries beside the schema.
import { curl, parse, send } from './api.js';
import { code, copyButton } from './code.js';
import { h } from './dom.js';
import { pretty } from './format.js';
import { schemaBrowser } from './schema.js';
import { button, card, empty, field, heading, outlet } from './widgets.js';

function request(query, variables) {
  try {
    return JSON.stringify({ query, variables: variables.trim() ? parse(variables) : undefined });
  } catch (error) {
    throw new Error(`The variables are not JSON: ${error.message}`);
  }
}

export async function graphqlPage() {
  const result = outlet();
  const editor = h('textarea', { id: 'operation', rows: 13, spellcheck: 'false' });
  const variables = h('textarea', { id: 'variables', rows: 2, spellcheck: 'false', placeholder: '{}' });
  const run = () => result.load(async () => {
    const body = request(editor.value, variables.value);
    const { answer } = await send('graphql', body);
    return card(answer.errors ? 'Errors' : 'Result', code(pretty(answer)), h('div', { class: 'row' }, copyButton(() => curl('graphql', body), 'Copy as curl')));
  });
  const schema = await schemaBrowser((query) => {
    editor.value = query;
    editor.focus();
    run();
  });
  editor.value = schema.example;
  result.load(async () => card('Result', empty('Run the query to see its answer.')));
  const onkeydown = (event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && run();
  return [
    heading('GraphQL', 'Ctrl+Enter or ⌘+Enter runs the query.'),
    h('div', { class: 'split' },
      card('Operation', h('div', { class: 'stack padded', onkeydown }, field('Query', editor), field('Variables', variables)), button('Run', run, 'primary small')),
      result.element),
    schema.element,
  ];
}
