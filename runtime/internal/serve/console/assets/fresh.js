// Loading, freshness and failure. Everything that a page shows of the server is a source, shown by a panel.
import { h, patch } from './dom.js';
import { duration } from './format.js';
import { button, card, empty, notice } from './widgets.js';

const retryAfter = 2000;
// How long a reading may be overdue before the last one is called out of date.
const grace = 4000;

// Reads now, and then every so many milliseconds until the signal fires. What is slow is read less often, and what failed is tried again.
export function source(read, signal, every = 5000) {
  const changes = new EventTarget();
  const tell = () => changes.dispatchEvent(new Event('change'));
  let [turn, timer, overdue, tookLast] = [0, 0, Infinity, 0];
  const self = {
    data: undefined, error: null, at: 0,
    stale: () => Boolean(self.error) || Date.now() > overdue,
    on: (listener, until = signal) => changes.addEventListener('change', listener, { signal: until }),
    // Reads again at once, after forgetting the last answer.
    restart() {
      Object.assign(self, { data: undefined, error: null });
      overdue = Infinity;
      tell();
      return self.refresh();
    },
    async refresh() {
      const [mine, began] = [++turn, Date.now()];
      clearTimeout(timer);
      const outcome = await (async () => read())().then((data) => ({ data, error: null, at: began }), (error) => (error.passing ? { error } : { error, data: undefined }));
      if (mine !== turn || signal.aborted) return;
      const { error } = Object.assign(self, outcome);
      // One slow reading may only have met an outage.
      const took = Math.min(tookLast, (tookLast = Date.now() - began));
      const wait = error ? retryAfter + took : Math.max(every, Math.min(10 * took, 60000));
      if (!error) overdue = Date.now() + wait + took + grace;
      if (wait < Infinity && !error?.lasting) timer = setTimeout(whenSeen, wait);
      tell();
    },
  };
  function whenSeen() {
    if (document.hidden) timer = setTimeout(whenSeen, 500);
    else self.refresh();
  }
  const ticks = setInterval(() => changes.dispatchEvent(new Event('tick')), 1000);
  self.everySecond = (listener, until) => changes.addEventListener('tick', listener, { signal: until });
  signal.addEventListener('abort', () => (clearTimeout(timer), clearInterval(ticks)));
  self.refresh();
  return self;
}

// Shows draw(data, stale) with its age, or why there is nothing to show.
export function panel(from, signal, draw) {
  const [trouble, body, age] = [h('div'), h('div', { class: 'stack' }), h('p', { class: 'age muted' })];
  let drawn;
  function show() {
    const [known, stale] = [from.data !== undefined, from.stale()];
    const since = duration(Math.floor((Date.now() - from.at) / 1000));
    const cause = from.error?.message ?? 'The server is not answering.';
    trouble.hidden = !stale;
    patch(trouble, stale && notice(known ? `Out of date: this was read ${since} ago. ${cause}` : cause, 'bad'));
    patch(age, known ? `Read ${since} ago` : !stale && 'Loading…');
    age.classList.toggle('loading', !known);
    if (!drawn || drawn.data !== from.data || drawn.stale !== stale) patch(body, known && draw(from.data, stale));
    drawn = { data: from.data, stale };
    body.classList.toggle('stale', stale);
    body.hidden = !body.firstChild;
  }
  from.on(show, signal);
  from.everySecond(show, signal);
  show();
  return h('div', { class: 'stack panel' }, trouble, body, age);
}

export const live = (read, signal, draw, every) => panel(source(read, signal, every), signal, draw);

// Shows one page at a time. read(cursor) gives an answer with its next, and turned(cursor) hears of each turn.
export function paged(read, signal, draw, { first, turned, every } = {}) {
  const cursors = first ? [undefined, first] : [undefined];
  const pages = source(() => read(cursors.at(-1)), signal, every);
  const turn = (move) => () => {
    move();
    turned?.(cursors.at(-1));
    pages.restart();
  };
  const [previous, next] = [button('Previous page', turn(() => cursors.pop()), 'small'), button('Next page', turn(() => cursors.push(pages.data.next)), 'small')];
  const enable = () => ([previous.disabled, next.disabled] = [cursors.length < 2, !pages.data?.next]);
  pages.on(enable);
  enable();
  return { pages, element: h('div', { class: 'stack' }, panel(pages, signal, draw), h('div', { class: 'row' }, previous, next)) };
}

export const nothing = (message) => card(null, empty(message));
