// Runs a range of seeds outside jest: `npx tsx test/property/many-seeds.ts FIRST COUNT`. A COUNT of 1 prints a trace.
import '../support/environment';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runScenario } from './scenario-runner';

async function runSeeds(firstSeed, seedCount) {
  const outdir = mkdtempSync(join(tmpdir(), 'ordered-stacksets-'));
  let failedCount = 0;
  for (let seed = firstSeed; seed < firstSeed + seedCount; seed++) {
    await runScenario(seed, { outdir, trace: seedCount === 1 ? console.log : undefined }).catch((error) => {
      failedCount++;
      console.log(`seed ${seed}: ${seedCount === 1 ? error.stack : error.message.split('\n')[0].slice(0, 400)}`);
    });
  }
  rmSync(outdir, { recursive: true });
  console.log(`${seedCount - failedCount} passed, ${failedCount} failed`);
  process.exitCode = failedCount > 0 ? 1 : 0;
}

void runSeeds(Number(process.argv[2] ?? 1), Number(process.argv[3] ?? 1));
