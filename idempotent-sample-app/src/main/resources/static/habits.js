// Front-end habits that spare the server most duplicates. They cannot stop a retry or a script.

export async function whileSending(control, send) {
  control.disabled = true;
  try {
    // A quick answer must not wake the button between the halves of a double-click.
    await Promise.all([send(), pause(400)]);
  } finally {
    control.disabled = false;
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
