import { money } from '../money.js';

/** Children that are strings become text nodes, so nothing a user typed is read as HTML. */
export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const AMOUNTS = ['amount', 'balance', 'charged', 'paid'];

/** A value from the server, as the visitor reads it. */
export function shown(name, value) {
  if (AMOUNTS.includes(name)) return money(value);
  return name === 'status' ? words[`status.${value}`] : String(value);
}

const TOKENS = new RegExp(
  [
    /(?<comment>(?:\/\/|\/\*|-- ).*)/,
    /(?<string>"[^"\n]*")/,
    /(?<guard>@(?:Idempotent|IdempotentRecovery|IdempotencyKey|SubmitToken|NoRepeatSubmit|Debounce|Version)\b)/,
    /(?<annotation>@\w+)/,
    /(?<keyword>\b(?:async|await|case|catch|export|finally|function|if|new|return|switch|throws?|try)\b)/,
    /\w+|[^]/,
  ].map((token) => token.source).join('|'),
  'g',
);

export function highlight(pre) {
  const tokens = [...pre.textContent.matchAll(TOKENS)].map(({ 0: text, groups }) => {
    const kind = Object.keys(groups).find((name) => groups[name]);
    return kind ? element('span', kind, text) : text;
  });
  pre.replaceChildren(...tokens);
  pre.normalize();
}
