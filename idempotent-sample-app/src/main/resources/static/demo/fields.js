// Checks fields in the page's language. The browser's own bubbles would be in the browser's.

/** Shows or clears the message beside a field, and tells whether the field is valid. */
export function check(input) {
  const { valid } = input.validity;
  input.ariaInvalid = String(!valid);
  document.getElementById(input.getAttribute('aria-describedby')).textContent = valid ? '' : words[`invalid.${input.name}`];
  return valid;
}

export const fieldOf = (form) => form.querySelector('input[required]');
