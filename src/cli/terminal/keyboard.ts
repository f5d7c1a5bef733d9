const ctrlC = '\x03';
const ctrlZ = '\x1a';

/** Drops what is typed, so that it is neither echoed nor kept for the next prompt. Gives the function that ends this. */
export function swallowKeys(onCtrlC: () => void): () => void {
  const { stdin } = process;
  if (!stdin.isTTY) return () => undefined;
  const onData = (keys: Buffer | string): void => {
    if (keys.includes(ctrlC)) onCtrlC();
    else if (keys.includes(ctrlZ)) suspend();
  };
  stdin.setRawMode(true).on('data', onData).resume();
  return () => {
    stdin.off('data', onData).setRawMode(false).pause();
  };
}

/** Does what the terminal would on Ctrl-Z: stops the whole job, until the shell continues it. */
function suspend(): void {
  process.stdin.setRawMode(false);
  process.kill(0, 'SIGTSTP');
  process.stdin.setRawMode(true);
}
