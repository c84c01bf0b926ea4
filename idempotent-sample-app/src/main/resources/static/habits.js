// Front-end habits that spare the server most duplicates. They cannot stop a retry or a script.

export async function whileSending(control, send) {
  // Unlike `disabled`, this leaves the keyboard's focus where it is.
  if (control.ariaDisabled === 'true') return;
  control.ariaDisabled = 'true';
  try {
    // A quick answer must not wake the button between the halves of a double-click.
    await Promise.all([send(), pause(400)]);
  } finally {
    control.ariaDisabled = 'false';
  }
}

export function debounce(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
