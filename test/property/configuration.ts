// Derives the configuration of each deployment from a scenario.
import { REGIONS, STACK_SET_NAMES } from './scenario';

/** The generated settings of each stack set, by name. `stackSetFields` in scenario.ts lists them. */
export type Configuration = Record<string, any>;

const UNIFORM_SETTINGS = {
  targets: { ouPaths: ['Root'] },
  regions: REGIONS,
  restriction: undefined,
  override: undefined,
  allowedFailures: undefined,
  preferences: undefined,
};

export function createInitialConfiguration({ stackSets, startsUniform }): Configuration {
  return Object.fromEntries(STACK_SET_NAMES.flatMap((name, index) => (
    stackSets[index] ? [[name, { ...stackSets[index], ...startsUniform && UNIFORM_SETTINGS }]] : []
  )));
}

/** Returns the step's `edits`. If `failure` fails updates, its stack set also gets a new version, so that an update is attempted. */
export function listEdits({ edits, failure }): any[] {
  return failure?.actions.includes('UPDATE') ? [...edits, [failure.stackSet, 'incrementVersion']] : edits;
}

/** Each edit is `[stack set name or 'all', field or 'drop' or 'replace' or 'incrementVersion', settings]`. */
export function applyEdits(configuration: Configuration, edits: any[]): Configuration {
  const result = { ...configuration };
  const expandedEdits = edits.flatMap(([target, ...change]) => (
    (target === 'all' ? Object.keys(configuration) : [target]).map((name) => [name, ...change])
  ));
  for (const [name, field, settings] of expandedEdits) {
    if (field === 'incrementVersion' && result[name]) result[name] = { ...result[name], version: result[name].version % 3 + 1 };
    else if (field === 'drop' || field === 'incrementVersion') delete result[name];
    else result[name] = result[name] && field !== 'replace' ? { ...result[name], [field]: settings[field] } : settings;
  }
  return result;
}
