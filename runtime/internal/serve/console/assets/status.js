// Follows the indexes, and derives each one's rate from successive answers.
import { call } from './api.js';
import { approximate } from './format.js';
import { source } from './fresh.js';

const kept = 60;
const histories = new Map();

export const rates = (index) => histories.get(index.name)?.rates ?? [];

// Only an operator's answer has counts. Anyone else's rate is in offsets.
export const rateUnit = () => (isOperator() ? 'Rows/s' : 'Offsets/s');

function sample(index, at) {
  const [count, counted] = [approximate(index.documents ?? index.offset ?? 0), 'documents' in index];
  const last = histories.get(index.name);
  const rates = last?.counted === counted ? [...last.rates, Math.max(0, count - last.count) / ((at - last.at) / 1000)] : [];
  histories.set(index.name, { at, count, counted, rates: rates.slice(-kept) });
}

export const status = source(async () => {
  const answer = await call('v1/indexes');
  for (const index of answer.indexes) sample(index, performance.now());
  return answer;
}, new AbortController().signal, 2000);

export const indexes = () => status.data?.indexes ?? [];

export const isOperator = () => Boolean(status.data?.caller.operator);

// Every index, view and rollup that can be queried.
export const queryable = () => indexes().flatMap((index) => [index, ...index.rollups]).filter((one) => one.columns.length > 0);

// The index of that name, or the one that has a rollup of that name.
export const ownerOf = (name) => indexes().find((index) => [index, ...index.rollups].some((one) => one.name === name));

export const hasColumn = (index, name) => index.columns.some((column) => column.name === name);
