// Every index at a glance.
import { call } from './api.js';
import { sparkline } from './charts.js';
import { h, patch } from './dom.js';
import { approximate, duration, whole } from './format.js';
import { onStatus, rates, rateUnit, status } from './status.js';
import { badge, card, empty, heading, notice, stats, table, toneOf } from './widgets.js';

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

export const remarks = (index) => [
  index.message && notice(`${index.name}: ${index.message}`, toneOf(index.state) === 'bad' ? 'bad' : 'warn'),
  index.next?.message && notice(`The next version of ${index.name}: ${index.next.message}`, 'warn'),
];

function summary({ indexes, operator }) {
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
  { title: 'Index', cell: (index) => h('a', { href: `#/indexes/${index.name}` }, index.name) },
  { title: 'State', cell: (index) => [badge(index.state), ' ', hint(index)] },
  { title: 'Source', cell: (index) => h('span', { class: 'muted' }, index.source) },
  operator && { title: 'Backfill', cell: (index) => [progress(index.next ?? index), index.next && ' of the next version'] },
  { title: 'Offset', number: true, cell: (index) => whole(index.offset) },
  operator && { title: 'Lag', number: true, cell: (index) => duration(index.lag_seconds) },
  operator && { title: 'Rows', number: true, cell: (index) => whole(index.documents) },
  { title: rateUnit(), cell: (index) => [sparkline(rates(index)), recentRate(index)] },
];

// A failed read keeps the last answer: the poll of the indexes already reports trouble.
function watchDeadLetters(report, signal) {
  const look = () => status.operator && !status.error && !document.hidden &&
    call('v1/deliveries?state=dead&limit=1').then(({ deliveries }) => report(deliveries.length > 0), () => {});
  const timer = setInterval(look, 15000);
  signal.addEventListener('abort', () => clearInterval(timer));
  look();
}

export function overviewPage(signal) {
  const body = h('div', { class: 'stack' });
  let deadLetters = false;
  const draw = () => patch(body, (!status.error || status.indexes.length > 0) && [
    summary(status),
    !status.operator && notice('Lag, backfill progress and counts need an operator’s token.'),
    deadLetters && notice(['Some webhook deliveries ran out of attempts. ', h('a', { href: '#/deliveries/dead' }, 'See the dead letters')], 'warn'),
    status.indexes.filter((index) => toneOf(index.state) === 'bad' || index.next).map(remarks),
    card(null, status.indexes.length ? table(columns(status.operator), status.indexes) : empty('No index is installed. Run cindex compile, then cindex migrate.')),
  ]);
  draw();
  onStatus(draw, signal);
  watchDeadLetters((any) => {
    deadLetters = any;
    draw();
  }, signal);
  return [heading('Indexes', 'How far each one has read the ledger.'), body];
}
