// Calls the public routes with the caller's token.

const tokenKey = 'cindex.token';

export const token = () => sessionStorage.getItem(tokenKey);

export function setToken(value) {
  if (value) sessionStorage.setItem(tokenKey, value);
  else sessionStorage.removeItem(tokenKey);
}

// A number that a double would change stays raw JSON, which JSON.stringify writes back digit for digit.
export const parse = (text) =>
  JSON.parse(text, (_, value, { source }) => (typeof value === 'number' && String(value) !== source ? JSON.rawJSON(source) : value));

// Gives the answer whatever its status. Paths are relative, so a proxy may put the server under a prefix.
export async function send(path, body) {
  const headers = { 'Content-Type': 'application/json' };
  if (token()) headers.Authorization = `Bearer ${token()}`;
  const response = await fetch(path, { method: body === undefined ? 'GET' : 'POST', headers, body, cache: 'no-store' }).catch(() => {
    throw new Error('The server does not answer. Check that cindex is running.');
  });
  if (!response.headers.get('Content-Type')?.includes('json')) throw new Error(`The answer was ${response.status}, and not JSON.`);
  return { ok: response.ok, refused: [401, 403].includes(response.status), answer: parse(await response.text()) };
}

// Gives the answer, or throws the problem.
export async function call(path, body) {
  const { ok, refused, answer } = await send(path, body);
  if (!ok) throw Object.assign(new Error(`${answer.title}: ${answer.detail}`), { refused });
  return answer;
}

export const withParameters = (path, parameters) => `${path}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// The command that posts body. It names the token, so that it is safe to share.
export const curl = (path, body) =>
  [
    `curl ${quoted(new URL(path, document.baseURI).href)}`,
    token() && '-H "Authorization: Bearer $TOKEN"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(body)}`,
  ].filter(Boolean).join(' \\\n  ');
