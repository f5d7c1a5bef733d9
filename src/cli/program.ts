import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import type { DocumentedCommand } from './command.js';
import { convertCommand } from './commands/convert.js';
import { approveCommand, rejectCommand, resolveCommand, reviseCommand } from './commands/decide.js';
import { eventsCommand } from './commands/events.js';
import { explainCommand } from './commands/explain.js';
import { inboxCommand } from './commands/inbox.js';
import { initCommand } from './commands/init.js';
import { listCommand } from './commands/list.js';
import { locksCommand } from './commands/locks.js';
import { logsCommand } from './commands/logs.js';
import { mcpCommand } from './commands/mcp.js';
import { openCommand } from './commands/open.js';
import { planCommand } from './commands/plan.js';
import { resumeCommand } from './commands/resume.js';
import { runCommand } from './commands/run.js';
import { schemaCommand } from './commands/schema.js';
import { sendCommand } from './commands/send.js';
import { serveCommand } from './commands/serve.js';
import { downCommand, upCommand } from './commands/stack.js';
import { statusCommand } from './commands/status.js';
import { testCommand } from './commands/test.js';
import { toolsCommand } from './commands/tools.js';
import { triggerCommand, triggersCommand } from './commands/triggers.js';
import { deleteCommand, pruneCommand } from './commands/upkeep.js';
import { validateCommand } from './commands/validate.js';
import { waitCommand } from './commands/wait.js';
import { workerCommand } from './commands/worker.js';
import { exitCodes, exitMeanings } from './exit.js';
import { ArgumentError } from './failure.js';
import { helpItem, helpSection } from './help-text.js';
import { answer, setJsonMode } from './terminal/output.js';

/** Every command is loaded at each start, so its file imports anything heavy inside its action. */
const groups: Record<string, DocumentedCommand[]> = {
  Plans: [
    initCommand,
    planCommand,
    validateCommand,
    testCommand,
    explainCommand,
    convertCommand,
    schemaCommand,
    toolsCommand,
  ],
  Runs: [runCommand, resumeCommand, waitCommand, statusCommand, listCommand, locksCommand, eventsCommand, logsCommand],
  Decisions: [inboxCommand, approveCommand, rejectCommand, resolveCommand, sendCommand, reviseCommand],
  Triggers: [triggersCommand, triggerCommand],
  Upkeep: [deleteCommand, pruneCommand],
  Processes: [upCommand, downCommand, openCommand, workerCommand, serveCommand, mcpCommand],
};

// The manifest is our own, and always has a version.
const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

/** Runs the command that the arguments name, and gives its exit code. */
export async function runProgram(args: string[]): Promise<number> {
  // Arguments that do not parse must still be refused in JSON.
  setJsonMode((args.includes('--') ? args.slice(0, args.indexOf('--')) : args).includes('--json'));
  let help = '';
  const program = buildProgram(await loadDeclared(args), (text) => (help += text));
  try {
    await program.parseAsync(args, { from: 'user' });
    return Number(process.exitCode ?? exitCodes.ok);
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.code === 'commander.version') answer({ version }, () => [version]);
    else if (error.exitCode === 0) answer({ help }, () => [help.trimEnd()]);
    else
      throw new ArgumentError(error.code === 'commander.help' ? `Name a command.\n\n${help.trimEnd()}` : error.message);
    return exitCodes.ok;
  }
}

type Declared = (group: string) => DocumentedCommand[];

/** Under the headings of the help. */
export function commandGroups(declared: Declared): [group: string, commands: DocumentedCommand[]][] {
  return Object.entries(groups).map(([group, commands]) => [group, [...commands, ...declared(group)]]);
}

function exitCodesText(): string {
  const items = Object.entries(exitMeanings).map(([code, meaning]) => helpItem(code.padEnd(5), meaning));
  return helpSection('Exit codes', items);
}

/** The commands that operations declare take long to load, and are left out if another one is asked for. */
async function loadDeclared(args: string[]): Promise<Declared> {
  const asked = args.find((arg) => arg !== '--json') ?? '';
  const known = Object.values(groups).flatMap((commands) => commands.map((command) => command.name()));
  if ([...known, '--version', '-V'].includes(asked)) return () => [];
  return (await import('./declared-commands.js')).declaredCommands;
}

function buildProgram(declared: Declared, collectHelp: (text: string) => void): Command {
  const program = new Command('dplan')
    .description('Run plans as durable Temporal workflows.')
    .version(version)
    .option('--json', 'print JSON on standard output, and nothing else')
    .enablePositionalOptions()
    .addHelpText('after', exitCodesText)
    .addHelpText('after', '\nExamples:\n  dplan run plan.yaml\n  dplan help run')
    .hook('preAction', (root, command) => {
      setJsonMode([root, command].some((level) => level.getOptionValue('json') === true));
    });
  for (const [group, commands] of commandGroups(declared)) {
    for (const command of commands) program.addCommand(command.helpGroup(`${group}:`));
  }
  for (const command of [program, ...program.commands]) {
    const helpLine = command === program ? 'dplan --help' : `dplan ${command.name()} --help`;
    command
      .configureOutput({ writeOut: collectHelp, writeErr: collectHelp, outputError: () => undefined })
      .exitOverride((error) => {
        const message = `${error.message.replace(/^error: /, '')}\nSee \`${helpLine}\`.`;
        throw new CommanderError(error.exitCode, error.code, message);
      });
  }
  return program;
}
