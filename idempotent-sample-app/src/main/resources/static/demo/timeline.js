import { element, shown } from './view.js';

function summary(body) {
  if (body instanceof Document) return body.title;
  if (body.code) return `${body.code}: ${body.detail}`;
  if (body.error) return '';
  if (body.orderId) return `#${body.id} × ${body.quantity}, ${shown('status', body.status)}`;
  const { userId, productId, name, price, ...rest } = body;
  return Object.entries(rest).map(([key, value]) => `${words[`field.${key}`]}: ${shown(key, value)}`).join(', ');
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

  finish(entry, { status, body, replayed }, lost) {
    const tone = lost ? 'lost' : status < 400 ? 'accepted' : 'refused';
    this.note(entry, tone, lost ? words.lost : status, replayed ? element('mark', '', words.replayed) : '', summary(body));
  }

  /** Adds a line to the latest entry. */
  attach(line) {
    this.#entries.at(-1).row.append(line);
  }

  /** Adds a remark on the whole run. */
  explain(text) {
    this.list.prepend(element('li', 'notice', text));
  }

  /** Ends an entry, which need not be a request. */
  note(entry, tone, status, ...detail) {
    entry.end = performance.now();
    entry.row.className = tone;
    entry.status.textContent = status;
    entry.detail.append(...detail);
    entry.time.textContent = `${Math.round(entry.end - entry.start)} ${words.milliseconds}`;

    const origin = this.#entries[0].start;
    const percent = (milliseconds) => `${(100 * milliseconds) / (entry.end - origin)}%`;
    for (const { bar, start, end = entry.end } of this.#entries) {
      bar.style.left = percent(start - origin);
      bar.style.width = percent(end - start);
    }
  }
}
