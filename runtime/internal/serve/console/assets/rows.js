// Shows the documents of an answer, and what the answer says against them.
import { whyNoRows } from './account.js';
import { exportOf } from './api.js';
import { fill, h } from './dom.js';
import { isNumeric, moment, text, whole } from './format.js';
import { linkTo } from './place.js';
import { ownerOf } from './status.js';
import { button, datum, empty, notice, table } from './widgets.js';

export const ownFirst = (names) => [...names.filter((name) => !name.startsWith('_')), ...names.filter((name) => name.startsWith('_'))];

function pageOf(column, value) {
  if (/contract_id$/.test(column)) return 'contract';
  if (/transaction_id$/.test(column)) return 'transaction';
  return (/party$/.test(column) || /^[^\s:]+::[0-9a-f]{8,}$/.test(value)) && 'party';
}

// A value, with a link to its page if it is an id.
export function linked(column, value) {
  const page = typeof value === 'string' && pageOf(column, value);
  return page ? h('div', { class: 'linked' }, datum(value), h('a', { href: linkTo(page, value), 'aria-label': `Open this ${page}` }, '→')) : datum(value);
}

export function documentTable(index, documents) {
  if (documents.length === 0) return empty(`No row matches.${whyNoRows()}`);
  const numeric = index.columns.filter(isNumeric).map((column) => column.name);
  const names = ownFirst([...new Set(documents.flatMap(Object.keys))]);
  return table(names.map((name) => ({ title: name, number: numeric.includes(name), cell: (row) => linked(name, row[name]) })), documents);
}

// How far an answer has read.
export const reach = ({ offset, time }) => h('span', { class: 'muted' }, `At offset ${whole(offset)}`, time && `, ledger time ${moment(time)}`);

// Every reason for which an answer may differ from the ledger.
export const caveats = (name, { state, rejected, history_from: from }) => [
  state !== 'live' && notice([`${name} is not current: its state is ${state}, so these figures may be wrong. `,
    h('a', { href: linkTo('indexes', ownerOf(name)?.name) }, 'See why')], 'bad'),
  text(rejected) !== '0' && notice([`${name} leaves out records that were skipped: ${whole(rejected)}. `,
    h('a', { href: linkTo('rejects', ownerOf(name)?.name) }, 'See them')], 'warn'),
  from != null && notice(`${name} covers history only from offset ${whole(from)}.`, 'warn'),
];

// A button that saves every row of query() as a file, which appears only if the export is whole.
export function csvButton(name, query) {
  const said = h('span', { class: 'bad', role: 'alert' });
  const save = button('Download CSV', async () => {
    fill(said);
    save.disabled = true;
    try {
      const href = URL.createObjectURL(await exportOf(name, query()));
      h('a', { href, download: `${name}.csv` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    } catch (error) {
      fill(said, error.message);
    }
    save.disabled = false;
  });
  return [save, said];
}
