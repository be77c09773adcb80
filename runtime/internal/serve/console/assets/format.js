// Spells values. Nothing here rounds ledger data.

export function text(value) {
  if (typeof value === 'string') return value;
  return JSON.stringify(value ?? null);
}

export const pretty = (value) => JSON.stringify(value, null, 2);

// Only for drawing and estimates.
export const approximate = (value) => Number(text(value));

export const whole = (value) => (value == null ? '–' : BigInt(text(value)).toLocaleString('en'));

export const moment = (time) => `${new Date(time).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

export function duration(value) {
  if (value == null) return '–';
  const seconds = approximate(value);
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= size) ?? [1, 's'];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}

export const isNumeric = (column) => ['numeric', 'bigint', 'integer'].includes(column.type);
