// The token dialog, and what the console says about the caller's rights.
import { onToken, setToken, token } from './api.js';
import { isOperator, status } from './status.js';

function describe() {
  if (!status.data || status.stale()) return 'Not connected';
  if (token()) return isOperator() ? 'Token: operator' : 'Token: reader';
  return isOperator() ? 'Open access' : 'Enter a token';
}

// Ends a token that has expired or has no rights left, even while the server is silent.
function checkToken() {
  const caller = token() && status.data?.caller;
  if (!caller) return;
  if (!caller.operator && !caller.reads) setToken(null, 'The token gives no rights');
  else if (caller.expires_in != null && Date.now() > status.at + 1000 * caller.expires_in) setToken(null, 'The token has expired');
}

export function startAccount() {
  const [opener, dialog, input] = ['#account', 'dialog', '#token'].map((selector) => document.querySelector(selector));
  opener.addEventListener('click', () => {
    dialog.returnValue = '';
    dialog.showModal();
  });
  dialog.addEventListener('close', () => {
    const pasted = input.value.trim().replace(/^Bearer\s+/i, '');
    input.value = '';
    if (dialog.returnValue) setToken(dialog.returnValue === 'use' && pasted);
  });
  onToken(status.restart);
  for (const listen of [status.on, status.everySecond]) listen(() => (checkToken(), (opener.textContent = describe())));
}

// Why a page may show no rows.
export function whyNoRows() {
  if (!token()) return isOperator() ? '' : ' Without a token you see only public data.';
  return isOperator() ? ' An operator role by itself shows no rows.' : ' You see only what your parties may see.';
}
