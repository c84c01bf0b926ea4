import { ask, failureOf, json } from './server.js';
import { Timeline } from './timeline.js';

/** One press of a button: a new customer and product, and the requests sent for them. */
export class Run {
  #stopped = false;

  constructor(card) {
    this.card = card;
    this.inputs = new FormData(card.querySelector('form'));
    this.mode = this.input('mode');
    this.timeline = new Timeline(card.querySelector('.timeline'));
  }

  async start() {
    this.ids = await json('/demo/runs', { method: 'POST' });
    this.before = await this.figures();
  }

  /** After a failure, requests that are still to come are not sent. */
  stop() {
    this.#stopped = true;
  }

  input(name) {
    return this.inputs.get(name);
  }

  route(path) {
    return this.mode === 'guarded' ? path : `/unguarded${path}`;
  }

  checkoutUrl() {
    return this.route(`/checkout?${new URLSearchParams(this.ids)}`);
  }

  async send(label, method, path, content, { headers = {}, lost = false } = {}) {
    if (this.#stopped) throw new Error('The run has failed already');
    const entry = this.timeline.add(label, `${method} ${path.split('?')[0]}`);
    const answer = await ask(path, content instanceof URLSearchParams
      ? { method, headers, body: content }
      : { method, headers: { ...headers, 'Content-Type': 'application/json' }, body: JSON.stringify(content) })
      .catch((failure) => {
        this.timeline.note(entry, 'refused', '✗');
        throw failure;
      });
    const failed = answer.status >= 500 && answer.body.code !== 'broken_on_purpose';
    this.timeline.finish(entry, answer, lost && !failed);
    if (failed) throw failureOf(answer);
    return answer;
  }

  async figures() {
    const { userId, productId } = this.ids;
    const [product, wallet, orders, comments, drafts, cards] = await Promise.all([
      json(`/api/products/${productId}`),
      json(`/api/wallets/${userId}`),
      json(`/api/orders?userId=${userId}`),
      json(`/api/comments?productId=${productId}`),
      json(`/api/drafts?userId=${userId}`),
      json(`/demo/cards/${userId}`),
    ]);
    const sum = (rows) => rows.reduce((total, { amount }) => total + amount, 0);
    return {
      stock: product.stock,
      balance: wallet.balance,
      status: orders[0]?.status,
      comments: comments.length,
      revisions: drafts.length,
      charged: sum(cards.ledger),
      paid: sum(cards.payments.filter(({ status }) => status === 'PAID')),
      unfinished: cards.payments.filter(({ status }) => status === 'OPEN').length,
    };
  }
}
