// Shows SQL, JSON and shell commands in colour.
import { h } from './dom.js';
import { button } from './widgets.js';

const tokens = /(--[^\n]*|'[^']*'|"(?:[^"\\\n]|\\.)*"|\b[A-Z]{2,}\b)/;
const tones = { '-': 'muted', "'": 'good', '"': 'good' };

// Splitting on a group puts the matches at the odd positions.
export const code = (source) =>
  h('pre', { class: 'code', tabindex: 0 }, source.split(tokens).map((part, i) => (i % 2 ? h('span', { class: tones[part[0]] ?? 'accent' }, part) : part)));

// Browsers offer the clipboard only over HTTPS and on loopback.
export const copyButton = (source, label = 'Copy') =>
  navigator.clipboard && button(label, async ({ target }) => {
    target.textContent = await navigator.clipboard.writeText(source()).then(() => 'Copied', () => 'Not allowed');
    setTimeout(() => (target.textContent = label), 1500);
  }, 'small');
