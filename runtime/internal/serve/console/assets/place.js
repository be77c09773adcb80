// The URL's fragment, #/page/name?parameters, which holds all that a page was asked for.
import { withParameters } from './api.js';

export const linkTo = (page, name, parameters = {}) => withParameters(`#/${page}${name ? `/${encodeURIComponent(name)}` : ''}`, parameters);

export function here() {
  const [, page, name = '', query] = location.hash.match(/^#?\/?([^/?]*)(?:\/([^?]*))?\??(.*)$/s);
  return { page, name: new URLSearchParams(`name=${name}`).get('name'), parameters: Object.fromEntries(new URLSearchParams(query)) };
}

function changed(parameters) {
  const now = here();
  return linkTo(now.page, now.name, { ...now.parameters, ...parameters });
}

// Shows this page with other parameters, as a step that Back undoes.
export const go = (parameters) => location.assign(changed(parameters));

// Keeps parameters that the page already shows.
export const remember = (parameters) => history.replaceState(null, '', changed(parameters));
