// The server counts in cents, and every page shows units.
export const money = (cents) => (cents / 100).toFixed(2);

/** The price of what a quantity field holds, or a dash if that is no valid quantity. */
export const total = (price, quantity) => (quantity.validity.valid ? money(price * quantity.value) : '—');
