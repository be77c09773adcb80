// The token dialog, and what the console says about the caller's rights.
import { setToken, token } from './api.js';
import { onStatus, status } from './status.js';

function describe() {
  if (status.error) return status.error.refused ? 'Token refused' : 'Not connected';
  if (token()) return status.operator ? 'Token: operator' : 'Token: reader';
  return status.operator ? 'Open access' : 'Enter a token';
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
    if (!dialog.returnValue) return;
    setToken(dialog.returnValue === 'use' && pasted);
    // Nothing that the last token saw stays in memory.
    location.reload();
  });
  onStatus(() => (opener.textContent = describe()));
}

// Why a page may show no rows.
export function whyNoRows() {
  if (!token()) return status.operator ? '' : ' Without a token you see only public data.';
  return status.operator ? ' An operator role by itself shows no rows.' : ' You see only what your parties may see.';
}
