import { Timeline } from './timeline.js';

export async function json(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error(`${response.status} ${path}`);
  return response.json();
}

/** One press of a button: a new customer and product, and the requests sent for them. */
export class Run {
  static async start(card) {
    const run = new Run(card, await json('/demo/runs', { method: 'POST' }));
    run.before = await run.figures();
    return run;
  }

  constructor(card, ids) {
    this.card = card;
    this.ids = ids;
    this.mode = card.querySelector('.switch :checked').value;
    this.timeline = new Timeline(card.querySelector('.timeline'));
  }

  input(name) {
    return this.card.querySelector(`[name=${name}]`).value;
  }

  route(path) {
    return this.mode === 'guarded' ? path : `/unguarded${path}`;
  }

  checkoutUrl() {
    return this.route(`/checkout?${new URLSearchParams(this.ids)}`);
  }

  async send(label, method, path, content, { headers = {}, lost = false, mayBreak = false } = {}) {
    const entry = this.timeline.add(label, `${method} ${path.split('?')[0]}`);
    const response = await fetch(path, content instanceof URLSearchParams
      ? { method, headers, body: content }
      : { method, headers: { ...headers, 'Content-Type': 'application/json' }, body: JSON.stringify(content) });
    const body = response.headers.get('Content-Type')?.includes('json')
      ? await response.json()
      : new DOMParser().parseFromString(await response.text(), 'text/html');
    const answer = { status: response.status, body, lost, replayed: response.headers.has('Idempotent-Replayed') };
    this.timeline.finish(entry, answer);
    if (response.status >= 500 && !mayBreak) throw new Error(`${response.status} ${path}`);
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
