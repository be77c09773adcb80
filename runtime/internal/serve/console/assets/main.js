// Shows the page that the URL names.
import { startAccount } from './account.js';
import { onToken } from './api.js';
import { deliveriesPage } from './deliveries.js';
import { detailPage } from './detail.js';
import { fill, h, patch } from './dom.js';
import { panel } from './fresh.js';
import { graphqlPage } from './graphql.js';
import { contractPage, searchPage, transactionPage } from './lookup.js';
import { overviewPage } from './overview.js';
import { partyPage } from './party.js';
import { here, linkTo } from './place.js';
import { queryPage } from './query.js';
import { referencePage } from './reference.js';
import { rejectsPage } from './rejects.js';
import { rollupsPage } from './rollups.js';
import { queryable, status } from './status.js';
import { notice } from './widgets.js';

// A page takes the name and parameters of the URL, and a signal that fires when it is left.
const pages = new Map(Object.entries({
  indexes: (visit) => (visit.name ? detailPage(visit) : overviewPage(visit)),
  party: partyPage, contract: contractPage, transaction: transactionPage, search: searchPage,
  query: queryPage, rollups: rollupsPage, rejects: rejectsPage, deliveries: deliveriesPage, graphql: graphqlPage, reference: referencePage,
}));

const main = document.querySelector('main');
const [ended, broken, diagnostics] = [0, 1, 2].map(() => h('div', { class: 'stack', hidden: true }));
const content = h('div', { class: 'stack' });
let visit = new AbortController();
let shownFor;

// What every page is built on. When it changes, nothing that was shown may stay.
const basis = () => JSON.stringify(status.data && [status.data.caller.rights, queryable().map((one) => [one.name, one.columns])]);

function show() {
  visit.abort();
  visit = new AbortController();
  shownFor = basis();
  const { page: asked, name, parameters } = here();
  const page = pages.has(asked) ? asked : 'indexes';
  for (const link of document.querySelectorAll('nav a')) link.ariaCurrent = link.hash === `#/${page}` ? 'page' : null;
  const focused = document.activeElement.id;
  fill(content, status.data ? pages.get(page)({ name, parameters, signal: visit.signal }) : panel(status, visit.signal, () => null));
  document.title = [content.querySelector('h1')?.textContent, 'cindex'].filter(Boolean).join(' · ');
  if (focused) document.getElementById(focused)?.focus();
}

function say(place, message) {
  place.hidden = !message;
  patch(place, message && notice(message, 'bad'));
}

function showDiagnostics() {
  const texts = status.data?.notices ?? [];
  diagnostics.hidden = texts.length === 0;
  patch(diagnostics, texts.map((text) => h('pre', { class: `notice scroll ${text.includes(' warning: ') ? 'warn' : 'bad'}`, role: 'alert' }, text)));
}

function start() {
  fill(main, h('div', { class: 'stack' }, ended, broken, diagnostics, content));
  startAccount();
  onToken((reason) => say(ended, reason && `${reason}. What it showed is cleared. Enter a token to go on.`));
  status.on(showDiagnostics);
  status.on(() => basis() !== shownFor && show());
  status.everySecond(() => say(broken, status.data && status.stale() && 'The console has lost touch with cindex, and keeps trying.'));
  addEventListener('hashchange', () => {
    if (!document.activeElement.id) main.focus({ preventScroll: true });
    if (!location.hash.includes('?')) scrollTo(0, 0);
    show();
  });
  document.querySelector('#search').addEventListener('submit', (event) => {
    event.preventDefault();
    location.assign(linkTo('search', event.target.elements.q.value.trim()));
  });
  show();
}

if (JSON.rawJSON) start();
else fill(main, notice('This browser would round large numbers, because it lacks JSON.rawJSON. Use a newer one.', 'bad'));
