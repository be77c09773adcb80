// Builds elements. A child that is not a node becomes a text node, so no string is ever parsed as markup.

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === 'function') element[name] = (event) => void value(event);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? '' : value);
  }
  return fill(element, children);
}

export const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

// What the user has unfolded stays so.
function alike(old, next) {
  if (old.open && next.nodeName === 'DETAILS') next.open = true;
  return old.cloneNode().isEqualNode(next.cloneNode());
}

// Makes element show children by changing only what differs, which keeps focus and scrolling.
export function patch(element, ...children) {
  const wanted = [...fill(document.createDocumentFragment(), children).childNodes];
  wanted.forEach((next, i) => {
    const old = element.childNodes[i];
    if (!old) element.append(next);
    else if (!alike(old, next)) old.replaceWith(next);
    else if (old.nodeType === Node.ELEMENT_NODE) patch(Object.assign(old, { onclick: next.onclick, onchange: next.onchange }), [...next.childNodes]);
  });
  while (element.childNodes.length > wanted.length) element.lastChild.remove();
}
