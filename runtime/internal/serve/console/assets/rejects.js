// The records that on_error skipped.
import { whyNoRows } from './account.js';
import { call, withParameters } from './api.js';
import { h } from './dom.js';
import { whole } from './format.js';
import { chooser } from './query.js';
import { status } from './status.js';
import { datum, empty, heading, outlet, paged, table } from './widgets.js';

const columns = [
  { title: 'Index', cell: (reject) => h('a', { href: `#/indexes/${reject.index}` }, reject.index) },
  { title: 'Offset', number: true, cell: (reject) => whole(reject.offset) },
  { title: 'Column', cell: (reject) => datum(reject.column) },
  { title: 'Error', cell: (reject) => h('p', { class: 'bad' }, reject.error) },
  { title: 'Contract', cell: (reject) => datum(reject.contract_id) },
  { title: 'Template', cell: (reject) => datum(reject.template_fqn) },
];

export function rejectsPage(index) {
  const place = outlet();
  paged(place, async (after) => {
    const { documents, next } = await call(withParameters('v1/rejects', { index, after, limit: 50 }));
    return { title: 'Skipped records', body: documents.length ? table(columns, documents) : empty(`No rejects to show.${whyNoRows()}`), next };
  });
  const choices = [['', 'every index'], ...status.indexes.map((one) => one.name)];
  return [heading('Rejects', 'Records on which an expression failed, under on_error = "skip".', chooser('Index', 'rejects', choices, index)), place.element];
}
