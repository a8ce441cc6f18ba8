// Builds elements, and updates them in place.

export const byId = (id) => document.getElementById(id);

/** A word of up to this many characters fits on a line of the narrowest screen. */
const SHORT = 24;

/** A long name may wrap before a dot or a slash, and so need not break within a word. */
function wrappable(child) {
  if (child instanceof Node) {
    return [child];
  }
  const parts = [''];
  for (const word of String(child).split(/(?=\s)/)) {
    const [first, ...rest] = word.length > SHORT ? word.split(/(?<=[\w}])(?=[./#$][a-z{])/i) : [word];
    parts.push(parts.pop() + first, ...rest);
  }
  return parts.filter(Boolean).flatMap((part) => [document.createElement('wbr'), new Text(part)]).slice(1);
}

/** Strings become text nodes, so a name from the application is never parsed as markup. */
export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.flatMap(wrappable));
  return element;
}

export const link = (href, className, ...children) => Object.assign(el('a', className, ...children), {href});

/** Changes only what differs, so that focus and selected text outlast a refresh. */
export function fill(id, ...children) {
  patchChildren(byId(id), children.flatMap(wrappable));
}

function patchChildren(parent, wanted) {
  [...parent.childNodes].slice(wanted.length).forEach((surplus) => surplus.remove());
  wanted.forEach((next, index) => {
    const present = parent.childNodes[index];
    if (!present) {
      parent.append(next);
    } else if (present.nodeName !== next.nodeName) {
      present.replaceWith(next);
    } else if (!present.isEqualNode(next)) {
      patch(present, next);
    }
  });
}

function patch(present, next) {
  if (present instanceof Text) {
    present.data = next.data;
    return;
  }
  present.getAttributeNames().filter((name) => !next.hasAttribute(name)).forEach((name) => present.removeAttribute(name));
  for (const {name, value} of next.attributes) {
    if (name === 'style') {
      present.style.cssText = value; // the Content-Security-Policy forbids setting it as an attribute
    } else {
      present.setAttribute(name, value);
    }
  }
  patchChildren(present, [...next.childNodes]);
}

export function bar(part, className = '') {
  const filled = el('span', className);
  filled.style.width = `${Math.round(100 * Math.min(1, part))}%`;
  return el('span', 'bar', filled);
}

export const row = (...cells) => el('tr', '', ...cells.map((cell) => el('td', '', ...[cell].flat())));
