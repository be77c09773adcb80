// The API reference, read from the server's OpenAPI document.
import { call } from './api.js';
import { code } from './code.js';
import { fill, h } from './dom.js';
import { pretty } from './format.js';
import { live } from './fresh.js';
import { card, empty, entry, field, heading, table } from './widgets.js';

const resolve = (spec, node) => (node?.$ref ? node.$ref.split('/').slice(1).reduce((at, key) => at[key], spec) : node);

const schemaOf = (node) => node.schema ?? Object.values(node.content ?? {})[0]?.schema;

function typeOf(schema) {
  if (!schema) return '';
  if (schema.allOf) return typeOf(schema.allOf[0]);
  if (schema.$ref) return schema.$ref.split('/').at(-1);
  if (schema.type === 'array') return `${typeOf(schema.items)}[]`;
  return (schema.enum?.join(' | ') ?? schema.format ?? schema.type ?? 'JSON') + (schema.nullable ? ' | null' : '');
}

// Each row is [name, type, description].
const listing = (title, rows) => rows.length > 0 && table([
  { title, cell: ([name]) => h('code', null, name) },
  { title: 'Type', cell: ([, type]) => h('code', { class: 'accent' }, type) },
  { title: 'Description', cell: ([, , description]) => h('p', null, description) },
], rows);

const properties = (schema) =>
  Object.entries(schema?.properties ?? {}).map(([name, one]) => [name + (schema.required?.includes(name) ? ' *' : ''), typeOf(one), one.description]);

function operation(spec, path, method, { summary, description, parameters = [], requestBody = {}, responses }) {
  const all = (nodes) => nodes.map((node) => resolve(spec, node));
  const answers = Object.entries(responses).map(([status, node]) => [status, resolve(spec, node)]);
  return entry(
    [h('span', { class: `badge ${method === 'get' ? 'good' : 'accent'}` }, method.toUpperCase()), h('code', null, path), h('span', { class: 'muted' }, summary)],
    description && h('p', { class: 'padded' }, description),
    listing('Parameter', all(parameters).map((one) => [one.name + (one.required ? ' *' : ''), typeOf(schemaOf(one)), one.description])),
    listing('Body', properties(resolve(spec, schemaOf(resolve(spec, requestBody))))),
    listing('Status', answers.map(([status, one]) => [status, typeOf(schemaOf(one)), one.description])),
    listing('Answer', properties(resolve(spec, schemaOf(answers[0][1])))));
}

function reference(spec) {
  const routes = (wanted) => Object.entries(spec.paths).filter(([path]) => path.startsWith('/query/') === wanted)
    .flatMap(([path, item]) => Object.entries(item).map(([method, one]) => operation(spec, path, method, one)));
  const schemas = Object.entries(spec.components.schemas)
    .map(([name, schema]) => entry(h('code', null, name), listing('Key', properties(schema)) || code(pretty(schema))));
  const sections = [['Routes', routes(false)], ['Queries', routes(true)], ['Schemas', schemas]];
  const body = h('div', { class: 'stack' });
  function draw() {
    const matches = (one) => one.firstChild.textContent.toLowerCase().includes(search.value.toLowerCase());
    const cards = sections.filter(([, entries]) => entries.some(matches)).map(([title, entries]) => card(title, entries.filter(matches)));
    fill(body, cards.length ? cards : empty('Nothing matches.'));
  }
  const search = h('input', { type: 'search', oninput: draw });
  draw();
  return [field('Find a route or a schema', search), body];
}

export const referencePage = ({ signal }) => [
  heading('API reference', ['From ', h('a', { href: 'openapi.json' }, 'openapi.json'), '. A star marks what is required.']),
  live(() => call('openapi.json'), signal, reference, Infinity),
];
