// One party: its balances, its statement, and its rows in every index.
import { rowsOf } from './api.js';
import { balanceChart } from './charts.js';
import { h } from './dom.js';
import { live, nothing, paged } from './fresh.js';
import { mentions } from './lookup.js';
import { go, linkTo } from './place.js';
import { caveats, csvButton, documentTable, reach } from './rows.js';
import { queryable, status } from './status.js';
import { card, datum, field, heading, notice, select, table } from './widgets.js';

const day = 86400000;
const fields = ['at', 'kind', 'instrument', 'change', 'burned', 'balance', 'counterparty', 'memo', 'admin', 'transaction_id'];
const newestFirst = ['-ledger_offset', '-node_id'];

const view = (name) => queryable().find((one) => one.name === name);

// The rows between two days of UTC, both included.
function statementFilter(party, { from, to, token }) {
  const at = { $gte: from && `${from}T00:00:00Z`, $lt: to && new Date(Date.parse(to) + day).toJSON() };
  const [instrument, admin] = token?.split('\n') ?? [];
  return { party, instrument, admin, at: from || to ? at : undefined };
}

// Anybody can give a token any name, so one is known by its admin too.
const tokenOf = (row) => `${row.instrument}\n${row.admin}`;

function charts({ documents, next }) {
  const steps = Map.groupBy(documents.filter((row) => row.at).reverse(), tokenOf);
  return [...steps.values()].slice(0, 4).map((rows) => {
    const title = `Balance of ${rows[0].instrument}`;
    return card(title, balanceChart(title, { name: `${rows[0].instrument} of ${rows[0].admin}`, points: rows.map((row) => ({ at: Date.parse(row.at), value: row.balance })) }),
      next && h('span', { class: 'muted' }, `From the latest ${documents.length} steps.`));
  });
}

function statement(party, parameters, signal) {
  const filter = statementFilter(party, parameters);
  const date = (label, name) => field(label, h('input', { id: name, type: 'date', value: parameters[name], onchange: ({ target }) => !target.value.startsWith('0') && go({ [name]: target.value }) }));
  const rows = paged((after) => rowsOf('token_history', { filter, fields, sort: newestFirst, limit: 25, after }), signal,
    (page) => [caveats('token_history', page), card('Statement', documentTable(view('token_history'), page.documents), reach(page))]);
  return [
    h('div', { class: 'row' }, date('From (UTC)', 'from'), date('To (UTC)', 'to'), csvButton('token_history', () => ({ filter, fields, sort: ['ledger_offset', 'node_id'] }))),
    live(() => rowsOf('token_history', { filter, fields: ['at', 'admin', 'instrument', 'balance'], sort: newestFirst, limit: 1000 }), signal, charts, 15000),
    rows.element,
  ];
}

const balances = (party, chosen, signal) => live(() => rowsOf('token_balances', { filter: { party }, fields: ['instrument', 'unlocked', 'locked', 'total', 'admin'], limit: 1000 }), signal, (page) => [
  caveats('token_balances', page),
  card('Balances', documentTable(view('token_balances'), page.documents), reach(page)),
  (page.documents.length > 1 || chosen != null) && field('Statement of', select({ id: 'token-choice', onchange: ({ target }) => go({ token: target.value }) },
    [['', 'every token'], ...page.documents.map((row) => [tokenOf(row), `${row.instrument} of ${row.admin}`])], chosen)),
]);

function ownParties() {
  const { parties } = status.data.caller;
  if (parties.length === 0) return nothing('Paste the id of a party into the search box.');
  return card(null, table([{ title: 'Party', cell: datum }, { title: 'Page', cell: (party) => h('a', { href: linkTo('party', party) }, 'Open') }], parties));
}

export function partyPage({ name, parameters, signal }) {
  const party = name.trim();
  if (!party) return [heading('Parties', 'Balances and statements.'), ownParties()];
  return [
    heading('Party', h('span', { class: 'mono' }, party)),
    view('token_balances') && balances(party, parameters.token, signal),
    view('token_history') ? statement(party, parameters, signal) : notice('For balances and a statement, run cindex init --tokens, then compile and migrate.'),
    h('h2', null, 'Records that this party may read'),
    mentions('party', party, signal),
  ];
}
