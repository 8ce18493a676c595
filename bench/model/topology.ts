import type { AccountOptions } from '../../simulator';

export const PERMISSION_MODELS = ['service-managed', 'self-managed'] as const;
export type PermissionModelName = typeof PERMISSION_MODELS[number];

export const REGIONS = [
  'us-east-1', 'us-west-2', 'eu-west-1', 'ap-southeast-2', 'us-east-2', 'eu-central-1', 'ap-south-1', 'sa-east-1', 'ca-central-1', 'eu-north-1',
];
export const OU_COUNT = 10;
/** The waves of the measurements that have 100 stack sets. */
export const HUNDRED_SET_WAVE_SIZES = [20, 20, 20, 20, 20];
const MANAGEMENT_ACCOUNT_ID = 100_000_000_000;

export interface OrganizationalUnit {
  readonly name: string;
  readonly accountIds: string[];
}

/** The stack sets and targets to deploy, independent of the implementation that deploys them. */
export interface BenchmarkTopology {
  readonly permissionModel: PermissionModelName;
  /** The stack set names of each wave. */
  readonly waves: string[][];
  readonly regions: string[];
  readonly ous: OrganizationalUnit[];
  /** If true, the targets list account ids instead of OUs. */
  readonly targetsAccountIds?: boolean;
  /** If true, each OU overrides the `Team` parameter with a different value. */
  readonly hasOverridePerOu?: boolean;
  /** The stack set that sets the `Team` parameter. The others use its default. */
  readonly stackSetWithParameter?: string;
  /** If true, an account waits only for its own instances of earlier waves. */
  readonly isOrderedPerAccount?: boolean;
  /** The maximum number of accounts in progress, for each stack set and region. */
  readonly maxConcurrentCount?: number;
  readonly getTemplatePath: (stackSetName: string) => string;
}

/** Returns stack set names for waves of `waveSizes`: `[2, 1]` gives `[['wave1-set1', 'wave1-set2'], ['wave2-set1']]`. */
export function generateWaves(waveSizes: number[]): string[][] {
  return waveSizes.map((size, waveIndex) => Array.from({ length: size }, (_, index) => `wave${waveIndex + 1}-set${index + 1}`));
}

/** Distributes `accountCount` accounts evenly over `OU_COUNT` OUs. `additionalOu` is one more OU of the same size. */
export function generateOus(accountCount: number): { ous: OrganizationalUnit[]; additionalOu: OrganizationalUnit } {
  const getFirstId = (ouIndex: number): number => MANAGEMENT_ACCOUNT_ID + 1 + Math.floor(ouIndex * accountCount / OU_COUNT);
  const generateOu = (index: number): OrganizationalUnit => ({
    name: `Unit${index + 1}`,
    accountIds: Array.from({ length: getFirstId(index + 1) - getFirstId(index) }, (_, offset) => String(getFirstId(index) + offset)),
  });
  return { ous: Array.from({ length: OU_COUNT }, (_, index) => generateOu(index)), additionalOu: generateOu(OU_COUNT) };
}

export function listAccountIds(ous: OrganizationalUnit[]): string[] {
  return ous.flatMap((ou) => ou.accountIds);
}

export function getParameters({ stackSetWithParameter }: BenchmarkTopology, stackSetName: string): Record<string, string> {
  return stackSetName === stackSetWithParameter ? { Team: 'changed' } : {};
}

export function countInstances({ waves, ous, regions }: BenchmarkTopology): number {
  return waves.flat().length * listAccountIds(ous).length * regions.length;
}

/** Returns the simulator's options for the management account, followed by those for the accounts of `ous`. */
export function buildAccountOptions(ous: OrganizationalUnit[]): AccountOptions[] {
  const memberAccounts = ous.flatMap(({ name, accountIds }) => accountIds.map((id) => ({ id, name: `Account${id}`, organizationalUnit: name })));
  return [{ id: String(MANAGEMENT_ACCOUNT_ID), name: 'Management' }, ...memberAccounts];
}
