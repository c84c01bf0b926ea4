// The requests behind each button. An action returns the figures that a shop which does
// everything once would end with; the page compares them with what the server reports.
import { pause } from '../habits.js';
import { payByCard } from './card.js';
import { typeDraft } from './draft.js';

const times = (count, send) => Promise.all(Array.from({ length: count }, (_, i) => send(i + 1)));
const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const newOrder = (run, quantity) => ({ ...run.ids, orderId: newId(), quantity });

async function orderCopies(run, count, label, gap) {
  const order = newOrder(run, Number(run.input('quantity')));
  await times(count, async (n) => {
    await pause((n - 1) * gap);
    await run.send([label, n], 'POST', run.route('/api/orders'), order);
  });
  return { stock: run.before.stock - order.quantity };
}

async function refund(run, afterwards) {
  const body = { refundId: newId(), userId: run.ids.userId, amount: 1900 };
  const approve = (clerk) => run.send(['refund.clerk', clerk], 'POST', run.route('/api/refunds'), body);
  await times(2, approve);
  await afterwards?.(approve, body.refundId);
  return { balance: run.before.balance + body.amount };
}

export const scenarios = {
  order: {
    careful: (run) => orderCopies(run, 1, 'order.click', 0),
    'double-click': (run) => orderCopies(run, 2, 'order.click', 80),
    script: (run) => orderCopies(run, 10, 'order.copy', 0),
  },

  failure: {
    async run(run) {
      const order = newOrder(run, 25);
      const place = (label) => run.send(label, 'POST', run.route('/api/orders'), order);
      await place('failure.first');
      await run.send('failure.restock', 'PUT', `/api/products/${order.productId}/stock`, { stock: 60, version: 0 });
      await place('failure.retry');
      await place('failure.again');
      return { stock: 60 - order.quantity };
    },
  },

  slow: {
    async run(run) {
      const order = (label) => run.send(label, 'POST', run.route('/api/engravings'), { ...run.ids, text: words['slow.sample'] });
      await Promise.all([order('slow.first'), pause(2000).then(() => order('slow.again'))]);
      return { stock: run.before.stock - 1 };
    },
  },

  payment: {
    async run(run) {
      const headers = { 'Idempotency-Key': newId() };
      const pay = (label, amount, lost) =>
        run.send(label, 'POST', run.route('/api/payments'), { userId: run.ids.userId, amount }, { headers, lost });
      await pay('payment.first', 1900, true);
      await pay('payment.retry', 1900);
      await pay('payment.other', 2500);
      return { balance: run.before.balance - 1900 };
    },
  },

  checkout: {
    async run(run) {
      const page = await run.send('checkout.fetch', 'GET', run.checkoutUrl());
      const form = new URLSearchParams(new FormData(page.body.forms[0]));
      await run.send('checkout.first', 'POST', run.route('/checkout'), form);
      await run.send('checkout.again', 'POST', run.route('/checkout'), form);
      return { stock: run.before.stock - 1 };
    },
  },

  'buy-now': {
    async run(run) {
      for (const n of [1, 2, 3]) {
        await run.send(['buy-now.tap', n], 'POST', run.route('/api/buy-now'), run.ids);
      }
      return { stock: run.before.stock - 1 };
    },
  },

  comment: {
    async run(run) {
      const post = (label, text) => run.send(label, 'POST', run.route('/api/comments'), { ...run.ids, text });
      const texts = [run.input('text'), words['comment.other-sample']];
      await post('comment.first', texts[0]);
      await post('comment.again', texts[0]);
      await post('comment.other', texts[1]);
      return { comments: new Set(texts).size };
    },
  },

  draft: {
    run: typeDraft,
  },

  refund: {
    run: (run) => refund(run),
    'lose-keys': (run) =>
      refund(run, async (approve, refundId) => {
        await run.send('refund.lose', 'DELETE', `/demo/refund-keys/${refundId}`);
        await approve(2);
      }),
  },

  coupon: {
    async run(run) {
      await times(2, (n) => run.send(['coupon.claim', n], 'POST', run.route('/api/coupons'), { userId: run.ids.userId }));
      return { balance: run.before.balance + 1000 };
    },
  },

  version: {
    async run(run) {
      const path = `/api/products/${run.ids.productId}`;
      const read = async (label) => (await run.send(label, 'GET', path)).body;
      const add = (label, { stock, version }, delivered) =>
        run.send(label, 'PUT', run.route(`${path}/stock`), { stock: stock + delivered, version });
      const seen = await read('version.read');
      await add('version.first', seen, 10);
      if ((await add('version.second', seen, 5)).status === 409) {
        await add('version.second', await read('version.reread'), 5);
      }
      return { stock: run.before.stock + 15 };
    },
  },

  callback: {
    async run(run) {
      const { body: order } = await run.send('callback.order', 'POST', '/api/orders', newOrder(run, 1));
      const call = (n) => run.send(['callback.call', n], 'POST', run.route(`/api/orders/${order.id}/payment-callback`));
      await times(2, call);
      await run.send('callback.ship', 'PUT', `/api/orders/${order.id}/status`, { status: 'SHIPPED' });
      await call(3);
      return { balance: run.before.balance + 200, status: 'SHIPPED' };
    },
  },

  card: {
    run: (run) => payByCard(run, newId()),
  },
};
