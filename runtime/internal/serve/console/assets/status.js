// Polls the indexes, and derives each one's rate from successive answers.
import { call } from './api.js';
import { approximate } from './format.js';

const interval = 2000;
const kept = 60;

// Only an operator's answer has counts. Anyone else's rate is in offsets.
export const status = { indexes: [], operator: false, prunable: null, error: null };

const histories = new Map();
const changes = new EventTarget();

export const rates = (index) => histories.get(index.name)?.rates ?? [];

export const rateUnit = () => (status.operator ? 'Rows/s' : 'Offsets/s');

export const onStatus = (listener, signal) => changes.addEventListener('change', listener, { signal });

function sample(index, at) {
  const count = approximate(index.documents ?? index.offset ?? 0);
  const last = histories.get(index.name);
  const rates = last ? [...last.rates, Math.max(0, count - last.count) / ((at - last.at) / 1000)] : [];
  histories.set(index.name, { at, count, rates: rates.slice(-kept) });
}

async function poll() {
  try {
    const answer = await call('v1/indexes');
    Object.assign(status, { indexes: answer.indexes, operator: 'prunable_offset' in answer, prunable: answer.prunable_offset, error: null });
    for (const index of status.indexes) sample(index, performance.now());
  } catch (error) {
    status.error = error;
  }
  changes.dispatchEvent(new Event('change'));
}

// Resolves with the first answer. A refused token is not tried again, since each try is audited.
export async function followStatus() {
  if (!document.hidden || histories.size === 0) await poll();
  if (!status.error?.refused) setTimeout(followStatus, interval);
}

// Every index and rollup that can be queried.
export const queryable = () => status.indexes.flatMap((index) => [index, ...index.rollups]).filter((one) => one.columns.length > 0);

// The state of an index, or of the index that a rollup belongs to.
export const stateOf = (name) => status.indexes.find((index) => [index, ...index.rollups].some((one) => one.name === name))?.state;
