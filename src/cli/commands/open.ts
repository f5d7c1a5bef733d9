import { pagePath } from '../../protocol/pages.js';
import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { showProgress } from '../progress.js';
import { answer, isJsonMode } from '../terminal/output.js';

export const openCommand = defineCommand('open', 'Open the console in a browser, and print its link', [
  'dplan open',
  'dplan open deploy-3p486h',
])
  .argument('[run]', 'go to the page of this run')
  .rules(
    "On the local stack, the link signs you in as an operator, under your OS user's name. Anyone who has it and can " +
      'reach the port may use it for 15 minutes, so keep it out of shared logs. With a cluster, it leads to `server.url`.',
    'With `--json`, no browser is started.',
  )
  .details('The console', [
    'It uses only [the API](api.md), under your name and role, and does not offer what your role may not do. It ' +
      'writes no files. Deleting runs and backfilling are left to the command line.',
    'A double click is one decision. So is a decision, a start or a resume that you send again after the ' +
      'connection was lost. An answered card stays in its place, and says who answered.',
    "What you type stays in the browser's storage until you send it or sign out, through a reload and an ended " +
      'session.',
    'A form sends text as you typed it, and refuses a number that it cannot hold. A field whose type no schema ' +
      'gives is text. **Edit as JSON** can say anything.',
    'Values and logs are never shown as HTML. A hidden character is shown by its code, like `U+202E`. Text that ' +
      'would pass for a number, or has a space at an end, is in quotes. The page loads nothing from elsewhere.',
    "**Select all alike** takes the page's approvals of the same plan, step and tool, but none of the guard and " +
      'none whose form is open. A page has 100 until you choose **Show more**.',
    'A dry run is made by the server, with its secrets, and only for an operator.',
    "On a cluster, the link to a run's raw history needs `temporal.ui_url`.",
  ])
  .details('Its limits', [
    'A value is cut at 3,000 characters. **Show all** goes to 300,000, and a download has the rest. A log shows ' +
      'its last 2,000 lines.',
    'The graph draws 120 steps at a time, and 12 from inside a loop or an agent, those that failed or wait first. ' +
      'The table and the timeline have all. A conversation shows 30 turns and calls at a time.',
    'A revision lists the steps that it changed, and not their old text, which a run does not keep.',
    'It needs Chrome 123, Firefox 124 or Safari 17.5, or later. Only Chromium is tested.',
  ])
  .printsJson('`{url}`.')
  .action(action(open));

async function open(run: string | undefined): Promise<ExitCode> {
  const url = await linkTo(run === undefined ? '/' : pagePath(run));
  answer({ url }, () => [url]);
  if (isJsonMode()) return exitCodes.ok;
  const { default: browse } = await import('open');
  await browse(url).catch(() => showProgress('No browser could be started. Open the link in one yourself.'));
  return exitCodes.ok;
}

async function linkTo(page: string): Promise<string> {
  const [{ loadConfig }, { connectionOptions }, { ensureLocalServer }, { signInLink }] = await Promise.all([
    import('../../config/index.js'),
    import('../../config/connection.js'),
    import('../../local/served.js'),
    import('../../server/sign-in/link.js'),
  ]);
  const config = await loadConfig();
  const cluster = connectionOptions(config).address;
  if (cluster === null) {
    const url = await ensureLocalServer(config, { refresh: true, onProgress: showProgress });
    return signInLink(config, url, page);
  }
  if (config.server.url !== null) return config.server.url + page;
  throw new ArgumentError(
    `Temporal's address is set to ${cluster}, so there is no local stack to open. Set server.url to where \`dplan serve\` is reached.`,
  );
}
