// Webhook deliveries, and retrying those that failed.
import { call, withParameters } from './api.js';
import { fill, h } from './dom.js';
import { moment, text, whole } from './format.js';
import { paged, panel, source } from './fresh.js';
import { go, linkTo } from './place.js';
import { linked } from './rows.js';
import { badge, button, card, empty, field, heading, notice, select, table } from './widgets.js';

const limit = 50;

const outcome = (attempt) => attempt.error ?? `HTTP ${attempt.status}`;

function attempts({ attempts: all, next_attempt_at: next }) {
  if (!all?.length) return h('span', { class: 'muted' }, 'none yet');
  const lines = all.map((attempt) => `${moment(attempt.at)}  ${outcome(attempt)}  ${attempt.duration_ms} ms`);
  if (next) lines.push(`${moment(next)}  next attempt`);
  return h('details', { class: 'long' }, h('summary', null, `${all.length} · ${outcome(all.at(-1))}`), h('pre', null, lines.join('\n')));
}

const columns = (action) => [
  { title: 'Id', number: true, cell: (delivery) => text(delivery.id) },
  { title: 'State', cell: (delivery) => [badge(delivery.state), ' ', action(delivery)] },
  { title: 'Subscription', cell: (delivery) => h('span', { class: 'wraps' }, delivery.subscription) },
  { title: 'Event', cell: (delivery) => h('span', { class: 'wraps' }, delivery.kind, delivery.replay && ' (replay)') },
  { title: 'Offset', number: true, cell: (delivery) => whole(delivery.offset) },
  { title: 'Attempts', cell: attempts },
  { title: 'Queued', cell: (delivery) => h('span', { class: 'muted wraps' }, moment(delivery.queued_at)) },
  { title: 'Contract', cell: (delivery) => linked('contract_id', delivery.contract_id) },
];

export const webhooks = (signal, every) => source(async () => (await call('v1/subscriptions')).subscriptions.filter((one) => one.webhook), signal, every);

// What stands between each webhook and its events.
export const webhookNotices = (all) => all.map(({ name, webhook_state: state, webhook_message: message, dead_letters: dead }) => [
  state != null && state !== 'enabled' && notice(`The webhook of ${name} is ${state}: ${message ?? 'ask an operator'}.`, state === 'paused' ? 'warn' : 'bad'),
  dead > 0 && notice([`Some deliveries of ${name} ran out of attempts. `, h('a', { href: linkTo('deliveries', 'dead', { subscription: name }) }, 'See the dead letters')], 'warn'),
]);

const sending = (webhook) => ['enabled', 'failing'].includes(webhook?.webhook_state);

export function deliveriesPage({ name: state, parameters: { subscription }, signal }) {
  const [hooks, said] = [webhooks(signal), h('div', { hidden: true })];
  // The attempts that each retried delivery had then. It stays in the list whatever becomes of it, and offers no retry until it has had another.
  const retried = new Map();
  const read = async (query) => (await call(withParameters('v1/deliveries', query))).deliveries;
  const list = paged(async (before) => {
    const rows = await read({ state, subscription, before, limit });
    const next = rows.length === limit && text(rows.at(-1).id);
    for (const id of retried.keys()) if (!rows.some((row) => row.id === id)) rows.push(...(await read({ before: id + 1, limit: 1 })).filter((row) => row.id === id));
    return { rows: rows.sort((a, b) => b.id - a.id), next };
  }, signal, ({ rows }) => card('Newest first', rows.length ? table(columns(action), rows) : empty('No deliveries to show. A reader sees those of its parties, and an operator all.')),
  { every: 2000, turned: () => retried.clear() });

  const waits = (delivery) => retried.get(delivery.id) === JSON.stringify(delivery.attempts);
  const action = (delivery) => !waits(delivery) && (delivery.state === 'dead' || (delivery.state === 'pending' && delivery.attempts?.length > 0)) && button('Retry', () => retry(delivery), 'small');
  async function retry(delivery) {
    if (waits(delivery)) return;
    retried.set(delivery.id, JSON.stringify(delivery.attempts));
    const webhook = hooks.data?.find((one) => one.name === delivery.subscription);
    const result = await call(`v1/deliveries/${delivery.id}/retry`, '').then(
      () => (sending(webhook) ? notice(`Delivery ${delivery.id} is queued again.`, 'good') : notice(`Delivery ${delivery.id} waits: nothing is sent while its webhook is ${webhook?.webhook_state ?? 'unknown'}.`, 'warn')),
      (error) => (retried.delete(delivery.id), notice(error.message, 'bad')));
    fill(said, result).hidden = false;
    list.pages.refresh();
  }

  const states = [['', 'any state'], 'pending', 'delivered', 'dead', 'withdrawn'];
  return [
    heading('Deliveries', 'Events on their way to webhooks.'),
    panel(hooks, signal, (all) => [
      h('div', { class: 'row' },
        field('Subscription', select({ id: 'subscription', onchange: ({ target }) => go({ subscription: target.value }) }, [['', 'every subscription'], ...all.map((one) => one.name)], subscription)),
        field('State', select({ id: 'state', onchange: ({ target }) => location.assign(linkTo('deliveries', target.value, { subscription })) }, states, state))),
      webhookNotices(all),
    ]),
    said,
    list.element,
  ];
}
