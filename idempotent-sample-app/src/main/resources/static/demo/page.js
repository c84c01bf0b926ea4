import { debounce, whileSending } from '../habits.js';
import { total } from '../money.js';
import { check, fieldOf } from './fields.js';
import { Run } from './run.js';
import { scenarios } from './scenarios.js';
import { json } from './server.js';
import { element, highlight, shown } from './view.js';

function figure(name, before, after, expected) {
  return element(
    'p',
    after === expected ? 'right' : 'wrong',
    `${words[name]} ${before === undefined ? '' : `${shown(name, before)} → `}`,
    element('b', name, shown(name, after)),
    element('small', '', after === expected ? '✓' : `✗ ${words['should-be']} ${shown(name, expected)}`),
  );
}

async function play(run, action) {
  const figures = run.card.querySelector(`.outcome.${run.mode} .figures`);
  figures.replaceChildren(words.running);
  try {
    await run.start();
    const expected = await action(run);
    const after = await run.figures();
    figures.replaceChildren(...Object.keys(expected).map((name) => figure(name, run.before[name], after[name], expected[name])));
  } catch (failure) {
    figures.replaceChildren(words['not-run']);
    throw failure;
  }
}

async function openForm(run) {
  await run.start();
  location.assign(run.checkoutUrl());
}

async function press(card, action) {
  const run = new Run(card);
  const failure = card.querySelector('.failure');
  failure.textContent = '';
  try {
    await (action ? play(run, scenarios[card.id][action]) : openForm(run));
  } catch (cause) {
    run.stop();
    failure.textContent = cause.message;
  }
}

function setUp(card) {
  const form = card.querySelector('form');
  const field = fieldOf(form);
  let pressed;

  card.querySelectorAll('pre').forEach(highlight);
  field?.addEventListener('input', () => check(field));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    if (field && !check(field)) {
      field.focus();
      return;
    }
    whileSending(form.querySelector('.actions'), () => {
      pressed = event.submitter;
      card.querySelector('.results').scrollIntoView({ block: 'nearest' });
      return press(card, pressed.dataset.action);
    });
  });
  card.querySelector('.cure').addEventListener('click', () => {
    const button = pressed.dataset.action ? pressed : form.querySelector('[data-action]');
    form.elements.mode.value = 'guarded';
    button.focus();
    button.click();
  });
}

document.querySelectorAll('.scenario').forEach(setUp);

const quantity = document.querySelector('#order [name=quantity]');
async function quote() {
  const product = await json('/api/products/1').catch(() => undefined);
  document.querySelector('#order output').value = product ? total(product.price, quantity) : '—';
}
quantity.addEventListener('input', debounce(quote, 300));
quote();
