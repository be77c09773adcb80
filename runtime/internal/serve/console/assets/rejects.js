// The records that on_error skipped.
import { whyNoRows } from './account.js';
import { call, withParameters } from './api.js';
import { h } from './dom.js';
import { whole } from './format.js';
import { paged, panel } from './fresh.js';
import { remarks } from './overview.js';
import { linkTo } from './place.js';
import { linked } from './rows.js';
import { indexes, status } from './status.js';
import { card, chooser, datum, empty, heading, notice, table } from './widgets.js';

const columns = [
  { title: 'Index', cell: (reject) => h('a', { href: linkTo('indexes', reject.index) }, reject.index) },
  { title: 'Offset', number: true, cell: (reject) => whole(reject.offset) },
  { title: 'Column', cell: (reject) => datum(reject.column) },
  { title: 'Error', cell: (reject) => h('p', { class: 'bad' }, reject.error) },
  { title: 'Contract', cell: (reject) => linked('contract_id', reject.contract_id) },
  { title: 'Template', cell: (reject) => datum(reject.template_fqn) },
];

const halted = (index) => [index, index.next].some((version) => version?.state === 'halted');

export function rejectsPage({ name, signal }) {
  const halts = () => indexes().filter((index) => (!name || index.name === name) && halted(index))
    .map((index) => [notice(`${index.name} has halted on a record. It was not skipped, so it is not listed below.`, 'warn'), remarks(index)]);
  const list = paged((after) => call(withParameters('v1/rejects', { index: name, after, limit: 50 })), signal,
    ({ documents }) => card('Skipped records', documents.length ? table(columns, documents) : empty(`No rejects to show.${whyNoRows()}`)));
  return [
    heading('Rejects', 'Records on which an expression failed, under on_error = "skip".', chooser('Index', 'rejects', [['', 'every index'], ...indexes().map((one) => one.name)], name)),
    panel(status, signal, halts),
    list.element,
  ];
}
