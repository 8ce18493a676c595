import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runScenario } from './scenario-runner';

/** Creates a directory, and registers a hook that deletes it after the tests of the enclosing block. */
export function useTemporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'ordered-stacksets-'));
  afterAll(() => rmSync(directory, { recursive: true }));
  return directory;
}

/** Declares one test per seed. The seeds are split across files so that jest runs them in parallel. */
export function testSeeds(firstSeed: number, seedCount: number): void {
  const outdir = useTemporaryDirectory();
  const seeds = Array.from({ length: seedCount }, (_, index) => firstSeed + index);
  test.each(seeds)('the invariants hold for seed %i', (seed) => runScenario(seed, { outdir }));
}
