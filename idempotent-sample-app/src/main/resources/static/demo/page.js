import { debounce, whileSending } from '../habits.js';
import { json, Run } from './run.js';
import { scenarios } from './scenarios.js';
import { element, highlight, money } from './view.js';

function figure(name, before, after, expected) {
  const show = ['balance', 'charged', 'paid'].includes(name) ? money : String;
  return element(
    'p',
    after === expected ? 'right' : 'wrong',
    `${words[name]} ${before === undefined ? '' : `${show(before)} → `}`,
    element('b', name, show(after)),
    element('small', '', after === expected ? '✓' : `✗ ${words['should-be']} ${show(expected)}`),
  );
}

async function play(card, action) {
  const run = await Run.start(card);
  const figures = card.querySelector(`.outcome.${run.mode} .figures`);
  figures.replaceChildren('…');
  const expected = await action(run);
  const after = await run.figures();
  figures.replaceChildren(...Object.keys(expected).map((name) => figure(name, run.before[name], after[name], expected[name])));
}

function onPress(card, button, work) {
  const error = card.querySelector('.error');
  button?.addEventListener('click', () => {
    if (![...card.querySelectorAll('input')].every((input) => input.reportValidity())) return;
    error.textContent = '';
    whileSending(card.querySelector('.controls'), work).catch((cause) => {
      error.textContent = `${words.failed} ${cause.message}`;
    }).finally(() => {
      // A button loses the focus while it is disabled.
      if (document.activeElement === document.body) button.focus({ preventScroll: true });
    });
  });
}

for (const card of document.querySelectorAll('.scenario')) {
  card.querySelectorAll('pre').forEach(highlight);
  for (const button of card.querySelectorAll('[data-action]')) {
    onPress(card, button, () => play(card, scenarios[card.id][button.dataset.action]));
  }
  onPress(card, card.querySelector('.open-form'), async () => location.assign((await Run.start(card)).checkoutUrl()));
}

const quantity = document.querySelector('#order [name=quantity]');
async function quote() {
  const { price } = await json('/api/products/1');
  document.querySelector('#order output').value = money(price * quantity.value);
}
quantity.addEventListener('input', debounce(quote, 300));
quote();
