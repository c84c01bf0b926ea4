import { total } from './money.js';

const form = document.querySelector('form');
function showTotal() {
  form.querySelector('output').value = total(form.dataset.price, form.elements.quantity);
}
form.addEventListener('input', showTotal);
// After Back, the browser restores the quantity without an input event.
addEventListener('pageshow', showTotal);
showTotal();
