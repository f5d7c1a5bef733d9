import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { findChromium, launchChromium } from '../support/chromium.mjs';

const waitsFor = (text, name) => async (shell) => {
  const file = path.join(shell.cwd, name);
  await expect.poll(() => (existsSync(file) ? readFileSync(file, 'utf8') : '')).toContain(text);
};

/** Types the `dplan wait` that the last command offered. */
const follows =
  (prints, exits) =>
  (shell, { signal }) =>
    shell.run({ command: /dplan wait .*/.exec(shell.printed)[0], prints, exits }, signal);

/** On the page whose link the last command printed. Without Chromium a command approves, so that the page can go on. */
async function clickApprove(shell, { signal }) {
  if (!process.env.CI && !findChromium()) {
    console.warn("Chromium was not found, so the tutorial's click is not tested. Set CHROMIUM to its path.");
    await shell.run({ command: "dplan approve march 'pay[1]'" }, signal);
    return;
  }
  const [link] = /http:\/\/127\.0\.0\.1:\S+/.exec(shell.printed);
  const browser = await launchChromium({ args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    await page.goto(link);
    await page.getByText('See the request').click();
    const approve = page.getByRole('button', { name: 'Approve', exact: true });
    await Promise.all([
      page.waitForResponse((reply) => reply.request().method() === 'POST' && reply.url().endsWith('/decisions')),
      approve.click(),
    ]);
  } finally {
    await browser.close();
  }
}

/** What a page has its reader do outside the shell, by the name in its `<!-- reader: NAME -->`. Each gets the shell. */
export const deeds = {
  'clicks Approve': clickApprove,
  "waits for Ben's payment": waitsFor('Ben', 'ledger.txt'),
  'waits for the canary': waitsFor('canary', 'platform.log'),
  'follows the run until it asks': follows(['awaiting_approval'], 3),
  'follows the run to its end': follows(['completed'], 0),
};
