import { element } from './view.js';

function summary(body) {
  if (body instanceof Document) return body.title;
  if (body.code) return `${body.code}: ${body.detail}`;
  if (body.orderId) return `#${body.id} × ${body.quantity}, ${body.status}`;
  const { userId, productId, name, price, ...rest } = body;
  return Object.entries(rest).map(([key, value]) => `${key}: ${value}`).join(', ');
}

/** The requests of a run, each with its answer and a bar for the time that it took. */
export class Timeline {
  #entries = [];

  constructor(list) {
    this.list = list;
    list.replaceChildren();
  }

  add(label, request) {
    const [key, number = ''] = [label].flat();
    const entry = {
      start: performance.now(),
      status: element('span', 'status', '…'),
      detail: element('span', 'detail'),
      time: element('span', 'time'),
      bar: element('i', ''),
    };
    const heading = element('span', 'request', element('b', '', `${words[key]} ${number}`), ' ', element('code', '', request));
    entry.row = element('li', '', entry.status, heading, element('span', 'track', entry.bar), entry.detail, entry.time);
    this.list.append(entry.row);
    this.#entries.push(entry);
    return entry;
  }

  finish(entry, { status, body, lost, replayed }) {
    entry.end = performance.now();
    entry.row.className = lost ? 'lost' : status < 400 ? 'accepted' : 'refused';
    entry.status.textContent = lost ? words.lost : status;
    entry.detail.append(replayed ? element('mark', '', words.replayed) : '', summary(body));
    entry.time.textContent = `${Math.round(entry.end - entry.start)} ms`;

    const origin = this.#entries[0].start;
    const percent = (milliseconds) => `${(100 * milliseconds) / (entry.end - origin)}%`;
    for (const { bar, start, end = entry.end } of this.#entries) {
      bar.style.left = percent(start - origin);
      bar.style.width = percent(end - start);
    }
  }
}
