import { Arn, ArnFormat, Stack, Token } from 'aws-cdk-lib';
import { normalizeOuPath, ROOT_OU } from '../../../contract/identifiers';
import { StageProperties, Targets } from '../../../contract/resource-properties';
import { SynthError, throwIfAny } from '../../../contract/synth-error-codes';
import type { RolloutOptions } from '../../../options';
import type { RolloutStage } from '../../../stage';
import { DeploymentDeclaration } from '../declarations';
import { IMPLICIT_STAGE_NAME } from '../stages';
import { filterResolved, formatValue, isFullyResolved } from '../tokens';
import { OptionKeys, validateOptionKeys } from './option-keys';
import { validateList, validateTargetLists } from './option-types';
import { validateRegionNames, validateSelector } from './targets';

const MAX_GATE_SECONDS = 24 * 3600;
const MIN_APPROVAL_SECONDS = 60;

const STAGE_KEYS: OptionKeys<RolloutStage> = {
  name: true, targets: true, regions: true, bakeTime: true, alarms: true, requireApproval: true, approvalTimeout: true,
};

/** Throws if the stages, calendars or ordering in `options` cannot be converted to resource properties. */
export function assertStageOptions({ stages, changeCalendars, ordering }: RolloutOptions): void {
  if (ordering !== undefined && !['PER_WAVE', 'PER_ACCOUNT'].includes(ordering)) {
    throw new SynthError('InvalidOptionValue', `The option ordering is ${formatValue(ordering)}. Specify Ordering.PER_WAVE or Ordering.PER_ACCOUNT.`);
  }
  throwIfAny([...validateList('stages', stages), ...validateList('changeCalendars', changeCalendars)]);
  throwIfAny((stages ?? []).flatMap((stage, index) => [...validateStageOptions(stage, `stages[${index}]`)]));
}

function* validateStageOptions(stage: RolloutStage, path: string): Iterable<SynthError> {
  yield* validateOptionKeys(`The option ${path}`, stage, STAGE_KEYS);
  yield* validateList(`${path}.regions`, stage.regions);
  yield* validateList(`${path}.alarms`, stage.alarms);
  yield* validateTargetLists(`${path}.targets`, stage.targets);
  if (typeof stage.name !== 'string' || !/^[a-zA-Z0-9][\w-]{0,63}$/.test(stage.name)) {
    yield new SynthError('InvalidStage', `The option ${path}.name is ${formatValue(stage.name)}. Use up to 64 letters, digits, hyphens and underscores.`);
  }
  if (Array.isArray(stage.alarms) && stage.alarms.some((alarm) => typeof alarm?.alarmArn !== 'string')) {
    yield new SynthError('InvalidOptionType', `The option ${path}.alarms has an entry that is not an alarm. Import one with Alarm.fromAlarmArn().`);
  }
  if (stage.approvalTimeout && !stage.requireApproval) {
    yield new SynthError('InvalidStage', `The option ${path} has an approvalTimeout but requires no approval. Set requireApproval: true, or remove it.`);
  }
  for (const [key, minSeconds] of [['bakeTime', 0], ['approvalTimeout', MIN_APPROVAL_SECONDS]] as const) {
    const seconds = stage[key]?.toSeconds?.({ integral: false });
    if (stage[key] === undefined || (Number.isInteger(seconds) && seconds! >= minSeconds && seconds! <= MAX_GATE_SECONDS)) continue;
    const value = seconds === undefined || Token.isUnresolved(seconds) ? formatValue(seconds ?? stage[key]) : `${seconds} seconds`;
    yield new SynthError('InvalidStage', `The option ${path}.${key} is ${value}. Specify a Duration in whole seconds, from ${minSeconds} seconds to 24 hours.`);
  }
}

export function* validateStages(stack: Stack, declaration: DeploymentDeclaration): Iterable<SynthError> {
  const { stages = [], changeCalendars, alarmRoleName, stackSets } = declaration;
  for (const name of filterResolved(changeCalendars).filter(
    (calendar) => !/^(arn:[\w-]+:ssm:[\w-]+:\d{12}:document\/)?[\w.-]{3,128}$/.test(calendar),
  )) {
    yield new SynthError('InvalidOptionValue', `The option changeCalendars has ${formatValue(name)}. Specify the name or the ARN of a calendar.`);
  }
  const deployedRegions = stackSets.flatMap(({ regions }) => regions);
  for (const [index, stage] of stages.entries()) {
    const subject = `Stage "${stage.name}"`;
    if (stages.findIndex(({ name }) => name === stage.name) < index) {
      const reason = stage.name === IMPLICIT_STAGE_NAME ? 'The stage of the instances that no other stage matches has that name.' : 'It is declared twice.';
      yield new SynthError('InvalidStage', `${subject} is not unique. ${reason} Rename one stage.`);
    }
    yield* validateSelector(`stages[${index}]`, { targets: stage.targets, regions: stage.regions?.length === 0 ? [] : undefined }, []);
    yield* validateRegionNames(`stages[${index}].regions`, stage.regions);
    if (stage.name !== IMPLICIT_STAGE_NAME && stackSets.length > 0) yield* validateCanMatch(stage, stages.slice(0, index), deployedRegions);
    const foreignArn = Token.isUnresolved(stack.account) ? undefined : stage.alarmArns.find((arn) => getForeignAccountId(stack, arn));
    if (foreignArn && !alarmRoleName) {
      yield new SynthError('InvalidStage', `${subject} has an alarm in the account ${getForeignAccountId(stack, foreignArn)}. `
        + 'Specify alarmRoleName, a role in that account that trusts the provider\'s role and can read its alarms.');
    }
  }
}

/** Returns the account of the alarm `arn`, if it is known at synth and may differ from that of `stack`. */
function getForeignAccountId(stack: Stack, arn: string): string | undefined {
  const { account } = Arn.split(arn, ArnFormat.COLON_RESOURCE_NAME);
  return account === stack.account || Token.isUnresolved(account) ? undefined : account;
}

function* validateCanMatch(stage: StageProperties, earlierStages: StageProperties[], deployedRegions: string[]): Iterable<SynthError> {
  const subject = `Stage "${stage.name}" can never match an instance`;
  const areRegionsKnown = isFullyResolved(deployedRegions) && isFullyResolved(stage.regions ?? []);
  const regions = areRegionsKnown ? deployedRegions.filter((region) => stage.regions?.includes(region) ?? true) : stage.regions;
  if (regions?.length === 0) {
    if (stage.regions?.length) yield new SynthError('InvalidStage', `${subject}: no stack set deploys to ${stage.regions.join(' or ')}. Correct its regions.`);
    return;
  }
  const coveringStages = earlierStages.filter(({ targets }) => includesTargets(targets, stage.targets));
  const isCovered = coveringStages.some((earlier) => !earlier.regions)
    || regions?.every((region) => coveringStages.some((earlier) => earlier.regions!.includes(region)));
  if (!isCovered) return;
  yield new SynthError('InvalidStage', `${subject}: an instance belongs to the first stage that matches it, and all of its instances match `
    + `${coveringStages.map(({ name }) => `"${name}"`).join(' or ')}. Move it earlier, or narrow the earlier stage.`);
}

/** Returns true if `outer` selects every account that `inner` selects, in any organization. Absent targets select all accounts. */
function includesTargets(outer: Targets | undefined, inner: Targets = { organizationalUnits: [ROOT_OU] }): boolean {
  if (!outer || JSON.stringify(outer) === JSON.stringify(inner)) return true;
  if (outer.excludedAccounts?.length || outer.excludedOrganizationalUnits?.length || outer.includeNested === false) return false;
  const outerPaths = filterResolved(outer.organizationalUnits).map((path) => normalizeOuPath(String(path)));
  if (outerPaths.includes(ROOT_OU)) return true;
  const { organizationalUnits = [], accounts = [] } = inner;
  return organizationalUnits.length + accounts.length > 0
    && accounts.every((account) => outer.accounts?.includes(account))
    && organizationalUnits.every((path) => outerPaths.some((outerPath) => `${normalizeOuPath(String(path))}/`.startsWith(`${outerPath}/`)));
}
