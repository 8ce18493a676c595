// Mutation tests: each case patches a bug into the provider, and some seed must then violate an invariant.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { HANDLER_OPTIONS } from '../../scripts/bundle';
import { runScenario } from './scenario-runner';
import { useTemporaryDirectory } from './seeds';

const MAX_SEEDS = 100;

async function buildMutatedHandler(file, original, mutated) {
  const path = join(__dirname, '../../lambda', file);
  const source = readFileSync(path, 'utf8');
  expect(source).toContain(original);
  const contents = source.replace(original, mutated);
  const plugin = { name: 'bug', setup: ({ onLoad }) => onLoad({ filter: new RegExp(`lambda/${file}$`) }, () => ({ contents, loader: 'ts' })) };
  return (await build({ ...HANDLER_OPTIONS, write: false, plugins: [plugin as any] })).outputFiles![0].text;
}

describe.each([
  {
    bug: 'removal in forward order',
    file: 'planner/removal-plan.ts',
    original: '.sort((a, b) => b.runOrder - a.runOrder)',
    mutated: '.sort((a, b) => a.runOrder - b.runOrder)',
    expectedViolation: /^order: DELETE/,
  },
  {
    bug: 'trusting SUCCEEDED',
    file: 'controller/verify.ts',
    original: 'batch.expectedResultApplied = true;',
    mutated: 'batch.expectedResultApplied = true; if (operations.every(({ result }) => result.status === "SUCCEEDED")) return true;',
    expectedViolation: /^(convergence|order): /,
  },
  {
    bug: 'deleting a set that moved to another wave',
    file: 'planner/removal-plan.ts',
    original: 'activePlans.filter(({ plan }) => getTargetSpec(plan, name))',
    mutated: 'activePlans.filter(({ plan }) => getTargetSpec(plan, name)?.runOrder === deployedSpec.runOrder)',
    expectedViolation: /^no loss: /,
  },
  {
    bug: 'deleting without an approval when an account moves',
    file: 'planner/removal-plan.ts',
    original: 'approvedKeys.has(key) || isRetained(key) ?',
    mutated: 'true ?',
    expectedViolation: /^deletion cause: /,
  },
  {
    bug: 'ignoring maxDeletedStacks',
    file: 'planner/deployment-deletions.ts',
    original: 'stackCount <= maxDeletedStacks &&',
    mutated: '',
    expectedViolation: /^deletion limit: /,
  },
  {
    bug: 'detaching without recording the stack id',
    file: 'controller/retained-stacks.ts',
    original: 'if (remainingKeys.size === 0) return;',
    mutated: 'return;',
    expectedViolation: /^no duplicate: /,
  },
  {
    bug: 'skipping the bake time of a stage',
    file: 'workflows/rollout/gates.ts',
    original: 'progress.needsBake && bakeSeconds > 0',
    mutated: 'false',
    expectedViolation: /^gates: .* during the bake time/,
  },
])('$bug', ({ file, original, mutated, expectedViolation }) => {
  const outdir = useTemporaryDirectory();

  test('violates an invariant', async () => {
    const handler = await buildMutatedHandler(file, original, mutated);
    const afterSynth = (assembly) => {
      const directory = readdirSync(assembly, { withFileTypes: true }).find((entry) => entry.isDirectory() && entry.name.startsWith('asset.'))!;
      writeFileSync(join(assembly, directory.name, 'index.js'), handler);
    };
    let message;
    for (let seed = 1; seed <= MAX_SEEDS && !expectedViolation.test(message); seed++) {
      message = await runScenario(seed, { outdir, afterSynth }).catch((error) => error.message);
    }
    expect(message).toMatch(expectedViolation);
  });
});
