import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { OU_COUNT, PERMISSION_MODELS } from './model/topology';
import { WORKLOADS } from './model/workloads';
import { BenchmarkOptions, formatNumber, replaceBlock, Section } from './report';
import { measureCalls } from './sections/calls';
import { measureCommands } from './sections/commands';
import { estimateCost } from './sections/cost';
import { measureDefaults } from './sections/defaults';
import { measureImport } from './sections/import';
import { measureLambda } from './sections/lambda';
import { measurePlanner } from './sections/planner';
import { measureRehearsal } from './sections/rehearsal';
import { MAX_ACCOUNTS_FOR_ALL_SEEDS, measureRollouts } from './sections/rollouts';
import { measureSynth } from './sections/synth';
import { PROJECT_DIRECTORY, SubprocessRunner } from './subprocess-runner';

/** Each key is also the name of a block in docs/performance.md. */
const SECTIONS = {
  rollouts: measureRollouts,
  defaults: measureDefaults,
  calls: measureCalls,
  commands: measureCommands,
  import: measureImport,
  planner: measurePlanner,
  lambda: measureLambda,
  synth: measureSynth,
  rehearsal: measureRehearsal,
  cost: estimateCost,
} satisfies Record<string, Section>;
/** The sections whose results depend on the machine. */
const REAL_TIME_SECTIONS = ['commands', 'import', 'planner', 'lambda', 'synth', 'rehearsal'];
const PAGE_PATH = join(PROJECT_DIRECTORY, 'docs', 'performance.md');
const README_PATH = join(PROJECT_DIRECTORY, 'README.md');

interface CommandOptions extends BenchmarkOptions {
  readonly sections: (keyof typeof SECTIONS)[];
  readonly write?: boolean;
}

function createIntegerListParser(min: number): (text: string) => number[] {
  return (text) => text.split(',').map((item) => {
    if (!/^\d+$/.test(item) || Number(item) < min) throw new InvalidArgumentError(`'${item}' is not an integer of ${min} or more.`);
    return Number(item);
  }).sort((a, b) => a - b);
}

/** Returns an option that selects a subset of `validNames`. The parsed value has the order of `validNames`. */
function createSubsetOption(flag: string, description: string, validNames: string[]): Option {
  return new Option(`${flag} <names>`, description).default(validNames, validNames.join()).argParser((text) => {
    const selectedNames = text.split(',');
    const unknownName = selectedNames.find((name) => !validNames.includes(name));
    if (unknownName !== undefined) throw new InvalidArgumentError(`'${unknownName}' is not one of ${validNames.join(', ')}.`);
    return validNames.filter((name) => selectedNames.includes(name));
  });
}

function writeBlock(path: string, name: string, markdown: string): void {
  writeFileSync(path, replaceBlock(readFileSync(path, 'utf8'), name, markdown));
}

async function runBenchmark({ sections, write, ...options }: CommandOptions): Promise<void> {
  const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${formatNumber(totalmem() / 2 ** 30)} GB, Node.js ${process.versions.node}`;
  using runner = new SubprocessRunner();
  for (const name of sections) {
    const { markdown, summary } = await SECTIONS[name](runner, options);
    const block = REAL_TIME_SECTIONS.includes(name) ? `${markdown}\n\nMeasured on ${machine}.` : markdown;
    console.log(`## ${name}\n\n${block}\n`);
    if (write) writeBlock(PAGE_PATH, name, block);
    if (write && summary) writeBlock(README_PATH, name, summary);
  }
}

void new Command('bench')
  .description('Measures the construct and prints Markdown tables. Lists are separated by commas.')
  .addOption(createSubsetOption('--sections', 'the sections to run', Object.keys(SECTIONS)))
  .addOption(createSubsetOption('--workloads', 'the workloads of the rollouts section', Object.keys(WORKLOADS)))
  .option('--sizes <accounts>', 'numbers of accounts', createIntegerListParser(OU_COUNT), [10, 300, 3000])
  .option('--seeds <seeds>', 'the seeds to average over', createIntegerListParser(0), [1, 2, 3, 4, 5])
  .option('--all-seeds', `use every seed above ${MAX_ACCOUNTS_FOR_ALL_SEEDS} accounts too, instead of only the first`)
  .addOption(new Option('--permission-model <name>', 'the model of the rollouts section').choices(PERMISSION_MODELS).default('service-managed'))
  .addOption(new Option('--write', 'write the tables of each section to docs/performance.md and README.md').conflicts('workloads'))
  .action(runBenchmark)
  .parseAsync();
