// The card payment: breaks it where the visitor chose, and shows what each attempt did.
import { pause } from '../habits.js';
import { money } from '../money.js';
import { json } from './server.js';
import { element } from './view.js';

const STEPS = ['open', 'charge', 'close'];
const AMOUNT = 1900;

/** The server reports only work that ran. A step that an attempt passed without it came from the record. */
function steps(work) {
  const broken = STEPS.indexOf(work.find(({ broke }) => broke)?.step);
  const state = (step, i) => {
    if (i === broken) return 'broke';
    if (broken >= 0 && i > broken) return 'not-reached';
    return work.some((each) => each.step === step) ? 'ran' : 'recorded';
  };
  return element('span', 'steps', ...STEPS.map((step, i) =>
    element('span', state(step, i), element('code', '', step), ' ', words[`card.${state(step, i)}`])));
}

function showLedger(card, lines) {
  const row = (...cells) => element('tr', '', ...cells.map((cell) => element('td', '', cell)));
  card.querySelector('.ledger tbody').replaceChildren(
    ...lines.map(({ charge, key, amount }) => row(charge.id, element('code', '', key), money(amount))));
}

export async function payByCard(run, key) {
  const { userId } = run.ids;
  const point = run.input('point');
  const retries = run.input('then') === 'retry';
  let books;
  let shown = 0;

  async function look(path = '', options = {}) {
    books = await json(`/demo/cards/${userId}${path}`, options);
    showLedger(run.card, books.ledger);
  }

  async function attempt(label, lost) {
    const { status } = await run.send(label, 'POST', run.route('/api/card-payments'), { userId, amount: AMOUNT },
      { headers: { 'Idempotency-Key': key }, lost });
    await look();
    const work = books.work.filter(({ byRecovery }) => !byRecovery);
    if (status !== 409) run.timeline.attach(steps(work.slice(shown)));
    shown = work.length;
    return status;
  }

  async function awaitRecovery() {
    const open = () => books.payments.some(({ status }) => status === 'OPEN');
    const entry = run.timeline.add('card.gone', '');
    for (let polls = 0; run.mode === 'guarded' && open() && polls < 300; polls++) {
      await pause(200);
      await look();
    }
    const work = books.work.filter(({ byRecovery }) => byRecovery);
    if (open()) {
      run.timeline.note(entry, 'refused', '✗', words['card.left-open']);
    } else if (work.length === 0) {
      run.timeline.note(entry, '', '—', words['card.nothing-open']);
    } else {
      run.timeline.note(entry, 'accepted', '✓', words['card.recovered']);
      run.timeline.attach(steps(work));
    }
  }

  await (point === 'RESPONSE' ? look() : look(`/breaks/${point}`, { method: 'POST' }));
  await attempt('card.first', point === 'RESPONSE');
  if (retries) {
    // On a slow machine recovery can get there first, and holds the key for a moment.
    for (let tries = 0; (await attempt('card.retry')) === 409 && tries < 10; tries++) await pause(1000);
  } else {
    await awaitRecovery();
  }
  const due = point === 'BEFORE_OPEN' && !retries ? 0 : AMOUNT;
  return { charged: due, paid: due, unfinished: 0 };
}
