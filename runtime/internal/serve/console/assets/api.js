// Calls the public routes with the caller's token.

const tokenKey = 'cindex.token';
// The server gives a request 15 seconds.
const patience = 20000;

export const token = () => sessionStorage.getItem(tokenKey);

const tokens = new EventTarget();

// Calls listener when the token changes, with the reason if the user did not ask for that.
export const onToken = (listener) => tokens.addEventListener('change', ({ detail }) => listener(detail));

export function setToken(value, reason) {
  if (value) sessionStorage.setItem(tokenKey, value);
  else sessionStorage.removeItem(tokenKey);
  tokens.dispatchEvent(new CustomEvent('change', { detail: reason }));
}

// A number that a double would change stays raw JSON, which JSON.stringify writes back digit for digit.
export const parse = (text) =>
  JSON.parse(text, (_, value, { source }) => (typeof value === 'number' && String(value) !== source ? JSON.rawJSON(source) : value));

// A failure that may pass, and says nothing against what was read before.
const outage = (message) => Object.assign(new Error(message), { passing: true });

const silence = () => Promise.reject(outage('The server does not answer. Check that cindex is running.'));

// Paths are relative, so a proxy may put the server under a prefix. X-Requested-With lets the server know its own page behind one.
async function request(path, body, accept, signal) {
  const sent = token();
  const headers = { 'Content-Type': 'application/json', Accept: accept, 'X-Requested-With': 'cindex' };
  if (sent) headers.Authorization = `Bearer ${sent}`;
  const response = await fetch(path, { method: body === undefined ? 'GET' : 'POST', headers, body, cache: 'no-store', signal }).catch(silence);
  const type = response.headers.get('Content-Type') ?? '';
  if (response.ok && type.startsWith('text/csv')) return { ok: true, answer: await response.blob().catch(silence) };
  if (!type.includes('json')) throw outage(`The answer was ${response.status}, and not JSON.`);
  const answer = parse(await response.text().catch(silence));
  if (sent && sent === token() && (response.status === 401 || answer.code === 'no_rights')) setToken(null, `The token was refused: ${answer.detail ?? 'it is not valid'}`);
  return { ok: response.ok, answer };
}

function answerOf({ ok, answer }) {
  if (ok) return answer;
  throw Object.assign(new Error(`${answer.title}: ${answer.detail}`), { passing: answer.status >= 500 && answer.code !== 'index_not_current', lasting: answer.status < 500 });
}

// Gives the answer whatever its status.
export const send = (path, body) => request(path, body, 'application/json', AbortSignal.timeout(patience));

// Gives the answer, or throws the problem.
export const call = (path, body) => send(path, body).then(answerOf);

// Reads rows whatever the state of their index, which the answer gives.
export const rowsOf = (name, query) => call(`query/${name}`, JSON.stringify({ ...query, allow_stale: true }));

// Gives every matching row as CSV, or throws if the export breaks off.
export const exportOf = (name, query) => request(`query/${name}`, JSON.stringify(query), 'text/csv').then(answerOf);

export function withParameters(path, parameters) {
  const given = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return given ? `${path}?${given}` : path;
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// The command that posts body. It names the token, so that it is safe to share.
export const curl = (path, body) =>
  [
    `curl ${quoted(new URL(path, document.baseURI).href)}`,
    token() && '-H "Authorization: Bearer $TOKEN"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(body)}`,
  ].filter(Boolean).join(' \\\n  ');
