// Finds a contract, a transaction or a party in every index that could hold it.
import { whyNoRows } from './account.js';
import { rowsOf } from './api.js';
import { h } from './dom.js';
import { pretty } from './format.js';
import { live, nothing } from './fresh.js';
import { linkTo } from './place.js';
import { caveats, documentTable } from './rows.js';
import { hasColumn, indexes } from './status.js';
import { card, heading } from './widgets.js';

const limit = 20;
// Only a contract's id has a database index, so the others are not read again often.
const every = 60000;

const columnsFor = {
  contract: () => ['_contract_id'],
  transaction: (id) => (/^\d{1,18}$/.test(id) ? ['_offset', '_created_at_offset', 'ledger_offset'] : ['_transaction_id', '_created_transaction_id', 'transaction_id']),
  party: () => ['_readers'],
};

// Asks one index at a time, and gives those that have rows or are not current.
async function find(kind, id) {
  const found = [];
  for (const index of indexes()) {
    const tests = columnsFor[kind](id).filter((name) => hasColumn(index, name)).map((name) => ({ [name]: { $eq: id } }));
    if (tests.length === 0) continue;
    const filter = tests.length > 1 ? { $or: tests } : tests[0];
    const page = await rowsOf(index.name, { filter, limit, sort: hasColumn(index, '_offset') ? ['-_offset'] : undefined });
    if (page.documents.length > 0 || page.state !== 'live') found.push({ index, filter, page });
  }
  return found;
}

const hasRows = ({ page }) => page.documents.length > 0;

export const mentions = (kind, id, signal) => live(() => find(kind, id), signal, (found) => [
  found.map(({ index, filter, page }) => [
    caveats(index.name, page),
    hasRows({ page }) && card(page.next ? `${index.name}: the latest ${limit}` : index.name, documentTable(index, page.documents),
      h('a', { href: linkTo('query', index.name, { q: pretty({ filter }) }) }, 'Open as a query')),
  ]),
  !found.some(hasRows) && nothing(`No index has a row of this ${kind}.${whyNoRows()}`),
], every);

const pageOf = (title) => ({ name, signal }) => [heading(title, h('span', { class: 'mono' }, name)), mentions(title.toLowerCase(), name.trim(), signal)];

export const [contractPage, transactionPage] = [pageOf('Contract'), pageOf('Transaction')];

async function kindOf(id) {
  if (id.includes('::')) return 'party';
  for (const kind of Object.keys(columnsFor)) if ((await find(kind, id)).some(hasRows)) return kind;
  return null;
}

export function searchPage({ name, signal }) {
  async function search() {
    const kind = await kindOf(name);
    if (kind && !signal.aborted) location.replace(linkTo(kind, name));
    return kind;
  }
  return [
    heading('Search', h('span', { class: 'mono' }, name)),
    live(search, signal, (kind) => !kind && nothing(`No party, contract or transaction has this id or offset.${whyNoRows()}`), every),
  ];
}
