// Shows the page that the URL's fragment names: #/page or #/page/name.
import { startAccount } from './account.js';
import { deliveriesPage } from './deliveries.js';
import { detailPage } from './detail.js';
import { fill, h, patch } from './dom.js';
import { graphqlPage } from './graphql.js';
import { overviewPage } from './overview.js';
import { queryPage } from './query.js';
import { referencePage } from './reference.js';
import { rejectsPage } from './rejects.js';
import { rollupsPage } from './rollups.js';
import { followStatus, onStatus, status } from './status.js';
import { notice, outlet } from './widgets.js';

// A page takes the name from the URL, and a signal that fires when it is left.
const pages = new Map([
  ['indexes', (name, signal) => (name ? detailPage(name, signal) : overviewPage(signal))],
  ['query', queryPage],
  ['rollups', rollupsPage],
  ['rejects', rejectsPage],
  ['deliveries', deliveriesPage],
  ['graphql', graphqlPage],
  ['reference', referencePage],
]);

const main = document.querySelector('main');
const trouble = h('div', { hidden: true });
const content = outlet();
let visit = new AbortController();

async function show() {
  visit.abort();
  visit = new AbortController();
  const [, asked, name] = location.hash.split('/');
  const page = pages.has(asked) ? asked : 'indexes';
  for (const link of document.querySelectorAll('nav a')) {
    link.ariaCurrent = link.hash === `#/${page}` ? 'page' : null;
    if (link.ariaCurrent) document.title = [name, link.textContent, 'cindex'].filter(Boolean).join(' · ');
  }
  const chooser = document.activeElement.id;
  await content.load(async () => pages.get(page)(name, visit.signal));
  if (chooser) document.getElementById(chooser)?.focus();
}

function showTrouble() {
  trouble.hidden = !status.error;
  patch(trouble, status.error && notice(`${status.error.message} Any figures below are out of date.`, 'bad'));
}

if (JSON.rawJSON) {
  fill(main, h('div', { class: 'stack' }, trouble, content.element));
  startAccount();
  onStatus(showTrouble);
  await followStatus();
  addEventListener('hashchange', () => {
    if (document.activeElement.tagName !== 'SELECT') main.focus({ preventScroll: true });
    scrollTo(0, 0);
    show();
  });
  show();
} else {
  fill(main, notice('This browser would round large numbers, because it lacks JSON.rawJSON. Use a newer one.', 'bad'));
}
