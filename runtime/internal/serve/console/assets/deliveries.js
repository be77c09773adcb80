// Webhook deliveries, and retrying those that failed.
import { call, withParameters } from './api.js';
import { fill, h } from './dom.js';
import { moment, text, whole } from './format.js';
import { chooser } from './query.js';
import { badge, button, datum, empty, field, heading, notice, outlet, paged, select, table } from './widgets.js';

const limit = 50;

const outcome = (attempt) => attempt.error ?? `HTTP ${attempt.status}`;

function attempts({ attempts: all, next_attempt_at: next }) {
  if (!all?.length) return h('span', { class: 'muted' }, 'none yet');
  const lines = all.map((attempt) => `${moment(attempt.at)}  ${outcome(attempt)}  ${attempt.duration_ms} ms`);
  if (next) lines.push(`${moment(next)}  next attempt`);
  return h('details', { class: 'long' }, h('summary', null, `${all.length} · ${outcome(all.at(-1))}`), h('pre', null, lines.join('\n')));
}

const retriable = (delivery) => delivery.state === 'dead' || (delivery.state === 'pending' && delivery.attempts?.length > 0);

const columns = (retry) => [
  { title: 'Id', number: true, cell: (delivery) => text(delivery.id) },
  { title: 'State', cell: (delivery) => [badge(delivery.state), ' ', retriable(delivery) && button('Retry', ({ target }) => retry(delivery, target), 'small')] },
  { title: 'Subscription', cell: (delivery) => h('span', { class: 'wraps' }, delivery.subscription) },
  { title: 'Event', cell: (delivery) => h('span', { class: 'wraps' }, delivery.kind, delivery.replay && ' (replay)') },
  { title: 'Offset', number: true, cell: (delivery) => whole(delivery.offset) },
  { title: 'Attempts', cell: attempts },
  { title: 'Queued', cell: (delivery) => h('span', { class: 'muted wraps' }, moment(delivery.queued_at)) },
  { title: 'Contract', cell: (delivery) => datum(delivery.contract_id) },
];

export async function deliveriesPage(state) {
  const { subscriptions } = await call('v1/subscriptions');
  const [place, said] = [outlet(), outlet()];
  said.element.hidden = true;
  function retry(delivery, pressed) {
    said.element.hidden = false;
    said.load(async () => {
      await call(`v1/deliveries/${text(delivery.id)}/retry`, '');
      const cell = pressed.parentElement;
      fill(cell, badge('pending')).closest('.scroll').focus({ preventScroll: true });
      return notice(`Delivery ${text(delivery.id)} is queued again.`, 'good');
    });
  }
  const list = () => paged(place, async (before) => {
    const { deliveries } = await call(withParameters('v1/deliveries', { state, subscription: subscription.value, before, limit }));
    return {
      title: 'Newest first',
      body: deliveries.length ? table(columns(retry), deliveries) : empty('No deliveries to show. A reader sees those of its parties, and an operator all.'),
      next: deliveries.length === limit && text(deliveries.at(-1).id),
    };
  });
  const subscription = select({ onchange: list }, [['', 'every subscription'], ...subscriptions.map((one) => one.name)]);
  list();
  return [
    heading('Deliveries', 'Events on their way to webhooks.', field('Subscription', subscription),
      chooser('State', 'deliveries', [['', 'any state'], 'pending', 'delivered', 'dead', 'withdrawn'], state), button('Reload', list)),
    said.element,
    place.element,
  ];
}
