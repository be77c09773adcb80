// Browses the GraphQL schema, and writes a starting query for a field.
import { send } from './api.js';
import { fill, h } from './dom.js';
import { button, card, table } from './widgets.js';

const introspection = `
  { __schema { queryType { name } types {
    name description enumValues { name } inputFields { name type { ...Type } }
    fields { name description type { ...Type } args { name defaultValue type { ...Type } } }
  } } }
  fragment Type on __Type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }`;

const named = (type) => (type.ofType ? named(type.ofType) : type);

function spell(type) {
  if (!type.ofType) return type.name;
  return type.kind === 'LIST' ? `[${spell(type.ofType)}]` : `${spell(type.ofType)}!`;
}

// The leaves of a type, through the objects of a page.
function selection(types, type, indent) {
  const lines = (types.get(named(type).name).fields ?? []).flatMap((field) => {
    if (named(field.type).kind !== 'OBJECT') return field.name.startsWith('_') && field.name !== '_offset' ? [] : [field.name];
    return ['nodes', 'pageInfo'].includes(field.name) ? [field.name + selection(types, field.type, `${indent}  `)] : [];
  });
  return lines.length ? ` {\n${lines.map((line) => `${indent}  ${line}\n`).join('')}${indent}}` : '';
}

const sample = (type) => type.enumValues?.[0]?.name ?? { Int: '1', BigInt: '1', Boolean: 'true' }[type.name] ?? '"…"';

function example(types, field) {
  const given = field.args.flatMap(({ name, type, defaultValue }) => {
    if (name === 'first' || name === 'limit') return [`${name}: 5`];
    return type.kind === 'NON_NULL' && defaultValue == null ? [`${name}: ${sample(types.get(named(type).name))}`] : [];
  });
  return `{\n  ${field.name}${given.length ? `(${given.join(', ')})` : ''}${selection(types, field.type, '  ')}\n}`;
}

export async function readSchema() {
  const { answer } = await send('graphql', JSON.stringify({ query: introspection }));
  if (!answer.data) throw new Error(`The schema cannot be read: ${answer.errors?.[0].message ?? answer.detail}`);
  const types = new Map(answer.data.__schema.types.map((type) => [type.name, type]));
  return { types, root: types.get(answer.data.__schema.queryType.name) };
}

export const firstExample = ({ types, root }) =>
  example(types, root.fields.find((field) => field.args.some((argument) => argument.name === 'first')) ?? root.fields[0]);

// Calls use with a query when one is asked for.
export function schemaBrowser({ types, root }, use) {
  const element = h('div', { id: 'schema' });

  function show(trail) {
    const type = trail.at(-1);
    const go = (next) => () => show(next).querySelector('button').focus();
    const link = (label, target) => button(label, go([...trail, types.get(named(target).name)]), 'small');
    const members = type.fields ?? type.inputFields ?? type.enumValues;
    const body = members?.length ? table([
      type === root && { title: 'Example', cell: (member) => button('Try', () => use(example(types, member)), 'small') },
      { title: 'Name', cell: (member) => h('code', { title: member.description }, member.name) },
      { title: 'Type', cell: (member) => member.type && link(spell(member.type), member.type) },
      type.fields && { title: 'Arguments', cell: (member) => member.args.map((argument) => [link(argument.name, argument.type), ' ']) },
    ], members) : h('p', { class: 'padded' }, type.description ?? 'A scalar.');
    return fill(element, card(`Schema: ${trail.map((one) => one.name).join(' › ')}`, body, trail.length > 1 && button('Back', go(trail.slice(0, -1)), 'small')));
  }

  return show([root]);
}
