// Every index at a glance.
import { sparkline } from './charts.js';
import { webhookNotices, webhooks } from './deliveries.js';
import { h } from './dom.js';
import { approximate, duration, whole } from './format.js';
import { panel } from './fresh.js';
import { linkTo } from './place.js';
import { isOperator, rates, rateUnit, status } from './status.js';
import { badge, card, empty, heading, notice, stats, table, toneOf } from './widgets.js';

// An answer that is out of date says nothing of how an index stands now.
export const asKnown = (index, stale) => (stale ? { ...index, state: 'unknown', lag_seconds: null } : index);

// Rounds down, so that 100% means done. A live index has finished its backfill, and the rest is lag.
export function progress(version) {
  const share = version.state === 'live' ? 1 : approximate(version.progress);
  return [h('progress', { value: share, 'aria-label': 'Backfill' }), `${Math.floor(share * 100)}%`];
}

// The mean of the last ten seconds.
export function recentRate(index) {
  const recent = rates(index).slice(-5);
  return recent.length ? (recent.reduce((a, b) => a + b) / recent.length).toFixed(1) : '–';
}

function remark(subject, { state, message, advice }) {
  const stopped = toneOf(state) === 'bad';
  const said = [`${subject} is ${state.replace('_', ' ')}`, message ?? (stopped && 'An operator can see why, here or with cindex status'), advice];
  return (stopped || message != null) && notice(`${said.filter(Boolean).join('. ')}.`, stopped ? 'bad' : 'warn');
}

export const remarks = (index) => [remark(index.name, index), index.next != null && remark(`The next version of ${index.name}`, index.next)];

function summary(indexes, operator) {
  const total = (key) => indexes.reduce((sum, index) => sum + approximate(index[key]), 0);
  const live = indexes.filter((index) => index.state === 'live').length;
  const stopped = indexes.filter((index) => toneOf(index.state) === 'bad').length;
  const lags = indexes.filter((index) => index.state !== 'removed' && index.lag_seconds != null).map((index) => approximate(index.lag_seconds));
  return stats(
    ['Live', `${live} of ${indexes.length}`, live > 0 && live === indexes.length && 'good'],
    ['Stopped', stopped, stopped > 0 && 'bad'],
    operator && ['Longest lag', duration(lags.length ? Math.max(...lags) : null)],
    operator && ['Rows', whole(total('documents'))],
    operator && ['Rejected', whole(total('rejected')), total('rejected') > 0 && 'warn']);
}

function hint({ warning, message }) {
  if (warning) return h('span', { class: 'badge warn', title: warning }, 'no match');
  return message && h('span', { class: 'badge muted', title: message }, 'note');
}

const columns = (operator) => [
  { title: 'Index', cell: (index) => h('a', { href: linkTo('indexes', index.name) }, index.name) },
  { title: 'State', cell: (index) => [badge(index.state), ' ', hint(index)] },
  { title: 'Source', cell: (index) => h('span', { class: 'muted' }, index.source) },
  operator && { title: 'Backfill', cell: (index) => [progress(index.next ?? index), index.next && [' of the next version ', badge(index.next.state)]] },
  { title: 'Offset', number: true, cell: (index) => whole(index.offset) },
  operator && { title: 'Lag', number: true, cell: (index) => duration(index.lag_seconds) },
  operator && { title: 'Rows', number: true, cell: (index) => whole(index.documents) },
  { title: rateUnit(), cell: (index) => [sparkline(rates(index)), recentRate(index)] },
];

function overview(answer, stale) {
  const indexes = answer.indexes.map((index) => asKnown(index, stale));
  return [
    !stale && summary(indexes, isOperator()),
    !isOperator() && notice('Lag, backfill progress and counts need an operator’s token.'),
    indexes.filter((index) => toneOf(index.state) === 'bad' || index.next).map(remarks),
    card(null, indexes.length ? table(columns(isOperator()), indexes) : empty('No index is installed. Run cindex compile, then cindex migrate.')),
  ];
}

export const overviewPage = ({ signal }) => [
  heading('Indexes', 'How far each one has read the ledger.'),
  isOperator() && panel(webhooks(signal, 15000), signal, webhookNotices),
  panel(status, signal, overview),
];
